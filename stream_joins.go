package tenon

import (
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

func (st *streaming) add(s *session, source *feed.Source) *feed.Source {
	s.onClose(source.Close)
	st.control.Inputs = append(st.control.Inputs, source)
	return source
}

func (st *streaming) fromTable(s *session, source table.Source) *feed.Source {
	st.identify(source.Describe().Bytes)
	return st.add(s, feed.FromTable(s.run, source))
}

// resumeInput gives the next input the columns and positions that an earlier run saved.
func (st *streaming) resumeInput(name string, o *feed.Options) error {
	if st.control.Resume == nil {
		return nil
	}
	saved := st.control.Resume.Inputs
	if saved = saved[min(len(saved), len(st.control.Inputs)):]; len(saved) == 0 || saved[0].Name != name {
		return st.committer.ErrOtherRequest()
	}
	o.Layout = saved[0].Layout
	for _, partition := range saved[0].Partitions {
		o.From = append(o.From, partition.From)
	}
	return nil
}

// flows reports that a table's rows come as a stream.
func (st *streaming) flows(source table.Source) bool {
	_, isInput := source.(*feed.Source)
	return st != nil && (isInput || source == st.result)
}

// combine is a step that has a stream on at least one side.
func (st *streaming) combine(s *session, request plan.Request, settings joinSettings, inputs [2]table.Source) (_ table.Source, err error) {
	if settings.unmatched != [2]string{} {
		return nil, fault.Request("a stream cannot save its unmatched rows apart: use --how full --indicator NAME")
	}
	if settings.timing.IsSet() {
		st.result, err = st.window(s, request, settings.timing, inputs)
	} else {
		st.result, err = st.lookUp(s, request, inputs)
	}
	return st.result, s.withNotes(err)
}

func (st *streaming) window(s *session, request plan.Request, timing windowed.Timing, inputs [2]table.Source) (table.Source, error) {
	if st.result != nil {
		return nil, fault.Request("only the first step of a stream can have a window: later ones look its rows up in finite tables")
	}
	var sources [2]*feed.Source
	for side, input := range inputs {
		if sources[side], _ = input.(*feed.Source); sources[side] == nil {
			sources[side] = st.fromTable(s, input)
		}
		if err := sources[side].Ready(); err != nil {
			return nil, err
		}
		inputs[side] = sources[side]
	}
	p, err := windowed.Plan(request, &timing, describe(inputs))
	if err != nil {
		return nil, err
	}
	st.identifyPlan(p)
	st.identify([]any{timing, timing.Columns()})
	if st.windowed, err = windowed.NewStream(p, timing, sources, &st.control); err != nil {
		return nil, err
	}
	st.windowedStep, s.steps = len(s.steps), append(s.steps, &step{join: st.windowed.Join.Join})
	return st.windowed, nil
}

// arrivals returns a stream with no window as a table.
func (st *streaming) arrivals(source table.Source) (table.Source, error) {
	input, isInput := source.(*feed.Source)
	if !isInput {
		return source, nil
	}
	return &windowed.Arrivals{Source: input, Control: &st.control}, input.Ready()
}

func (st *streaming) lookUp(s *session, request plan.Request, inputs [2]table.Source) (_ table.Source, err error) {
	if st.flows(inputs[table.Right]) {
		return nil, fault.Request("the right input is a stream, so without a window no result would ever be final: " +
			"add --time with --window or --within or, to look rows up in a finite table, put that on the right and use --left-follow, not --follow")
	}
	if inputs[table.Left], err = st.arrivals(inputs[table.Left]); err != nil {
		return nil, err
	}
	p, err := plan.New(request, inputs[table.Left].Describe(), inputs[table.Right].Describe())
	switch {
	case err != nil:
		return nil, err
	case p.GroupsRows():
		return nil, fault.Request("%s compares a stream's rows with each other, which takes a window: add --time with --window", p.Operation)
	case windowed.NumbersRows(p):
		return nil, fault.Request("a stream's rows cannot pair by their numbers: name a key with --on")
	case st.State != "" && (p.Kind.Pads(table.Right) || p.Guards.AllMatch[table.Right] || p.Guards.AtMostOne[table.Left]):
		return nil, fault.Request("--state does not remember which rows of %s have matched, which this kind of join or guard needs", p.Inputs[table.Right].Name)
	}
	st.identifyPlan(p)
	j := windowed.NewLookup(p, inputs[table.Left], inputs[table.Right])
	s.steps = append(s.steps, &step{join: j.Join})
	return j, nil
}

// identifyPlan notes all of a plan that decides the rows.
func (st *streaming) identifyPlan(p *plan.Plan) {
	var keys [][2]int
	for _, key := range p.Keys {
		keys = append(keys, key.Columns)
	}
	st.identify([]any{
		p.Title(), p.Inputs[table.Left].Name, p.Inputs[table.Right].Name, keys, p.Where, p.Pick, p.NullsEqual, p.KeepDuplicates,
		p.Equality.Normalize, p.Equality.Zone.String(), p.Lookup.OnlyMissing, p.Origins, p.Schema.Arrow().String(),
	})
}
