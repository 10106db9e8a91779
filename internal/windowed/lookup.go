package windowed

import (
	"fmt"

	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
)

// Arrivals is an input whose rows are handed on as they come, from whichever partition has some.
type Arrivals struct {
	*feed.Source
	Control *Control
}

// Scan ends only when the input does.
func (r *Arrivals) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	if scan.Again {
		return r.Source.Scan(run, scan, consume)
	}
	lanes := newLanes(run, r.Control)
	lanes.start(r.Source, table.Left, scan)
	for open := true; open; {
		busy := false
		open = false
		for _, l := range lanes.all {
			b, err := l.poll()
			if open = open || !l.ended; b != nil {
				busy, err = true, r.deliver(run, l, b, consume)
			}
			if err != nil {
				return err
			}
		}
		err := lanes.pause()
		if err == nil && open && !busy {
			err = lanes.wait()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Arrivals) deliver(run *flow.Run, l *lane, b *feed.Block, consume table.Consumer) error {
	first := 0
	for first < b.Rows && b.Number(first) <= l.Taken {
		first++
	}
	if first == b.Rows {
		return nil
	}
	if l.From, l.Taken = b.Start, b.Number(b.Rows-1); b.Unreadable != nil {
		return r.Control.setAsideUnreadable(b.Where(0), b.Unreadable, b.Record)
	}
	return b.Deliver(run, first, consume)
}

// A Lookup joins a stream with a finite table, which has to stay in memory: a join that spills writes nothing until its left side ends.
type Lookup struct {
	*join.Join
	// answered says, by worker, that the join has passed on the last batch of the stream.
	answered []bool
}

// NewLookup returns the join of a stream with a finite table.
func NewLookup(p *plan.Plan, stream, finite table.Source) *Lookup {
	l, endless := new(Lookup), *p
	endless.Endless = true
	l.Join = join.New(&endless, watched{stream, l, finite.Describe().Name}, finite)
	return l
}

// Scan loads the finite table, and then joins the stream's rows as they come.
func (l *Lookup) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	l.answered = make([]bool, run.Threads)
	return l.Join.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		l.answered[w.ID] = true
		return consume(w, batch)
	})
}

type watched struct {
	table.Source
	lookup *Lookup
	finite string
}

func (s watched) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	if scan.Again {
		return s.Source.Scan(run, scan, consume)
	}
	return s.Source.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		s.lookup.answered[w.ID] = batch.Rows == 0
		if err := consume(w, batch); err != nil || s.lookup.answered[w.ID] {
			return err
		}
		return fmt.Errorf("%s does not fit in memory, as it must for a stream to be looked up in it: raise --memory", s.finite)
	})
}
