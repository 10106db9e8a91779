package tenon

import (
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
)

// Join returns the rows of t paired with those of right. They come in t's
// order, each row's matches in right's order, and then any right-only rows.
//
// By default it is an inner join, with all of t's columns and then right's
// other than its keys. A name that repeats becomes name_1, name_2 and so on.
func (t *Table) Join(right *Table, options ...JoinOption) *Table {
	return t.combine(right, options, plan.Join)
}

func (t *Table) combine(right *Table, options []JoinOption, operation plan.Operation) *Table {
	var settings joinSettings
	for _, option := range options {
		option(&settings)
	}
	return &Table{func(s *session) (table.Source, error) {
		if settings.err != nil {
			return nil, settings.err
		}
		var inputs [2]table.Source
		for side, input := range [2]*Table{t, right} {
			var err error
			if inputs[side], err = s.open(input); err != nil {
				return nil, err
			}
			// Inside a list nothing would know WKB for geometry.
			if operation == plan.CoGroup && s.cluster == nil && !s.stream.flows(inputs[side]) {
				inputs[side] = features.WithWKT(inputs[side])
			}
		}
		request := settings.Request
		request.Operation, request.Equality.Zone = operation, s.zone
		if s.cluster != nil {
			return s.combineRemote(request, settings, inputs)
		}
		if st := s.stream; st.flows(inputs[table.Left]) || st.flows(inputs[table.Right]) {
			return st.combine(s, request, settings, inputs)
		}
		if settings.timing.IsSet() {
			return s.combineInTime(request, settings, inputs)
		}
		p, err := plan.New(request, inputs[table.Left].Describe(), inputs[table.Right].Describe())
		if err != nil {
			return nil, s.withNotes(err)
		}
		j := join.New(p, inputs[table.Left], inputs[table.Right])
		s.steps = append(s.steps, &step{join: j, unmatched: settings.unmatched})
		return j, nil
	}}
}
