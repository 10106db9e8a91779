// Package pace looks for a cancel by the work done, where one pair of texts may take a nanosecond or a second.
package pace

import "context"

// stride is a number of steps, of a few instructions each, that takes some milliseconds.
const stride = 1 << 22

// A Pacer belongs to one goroutine. The zero Pacer never stops.
type Pacer struct {
	Context context.Context
	// Err stays set once a cancel has been seen.
	Err   error
	steps int
}

// Spend counts steps, and reports whether to go on.
func (p *Pacer) Spend(steps int) bool {
	if p.steps += steps; p.steps >= stride && p.Context != nil {
		p.steps, p.Err = 0, context.Cause(p.Context)
	}
	return p.Err == nil
}
