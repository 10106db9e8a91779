package tenon

import "github.com/tenon/tenon/internal/flow"

// WithSwitches forces rare paths on small data.
func WithSwitches(switches flow.Switches) RunOption {
	return func(s *runSettings) { s.flow.Switches = switches }
}
