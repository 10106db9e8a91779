package windowed

import (
	"slices"
	"sync/atomic"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
)

// A side is an input as the ordinary join sees it: rows in order of window, with the made columns.
type side struct {
	table.Source
	join  *Join
	which table.Side
	// kept is what is read of the input. The join itself wants the first joined of them.
	kept             []table.Want
	joined, timeSlot int
	// rows is nil during a rehearsal.
	rows rows
	// keyless counts the rows that were grouped for their missing key.
	keyless atomic.Int64
}

// rows are what a side gives to one run of the join.
type rows interface {
	// cut returns a function that hands out the pieces in order, and then nil.
	cut(run *flow.Run, preferredRows int) func() gatherer
}

type gatherer func(*mem.Arena) (piece, error)

func (s *side) width() int { return len(s.Describe().Schema.Fields) }

func (s *side) timeField() table.Field {
	return s.Describe().Schema.Fields[s.join.timing.columns[s.which]]
}

// slot returns where blocks have a want, which it adds if it is new.
func (s *side) slot(want table.Want) int { return table.AddWant(&s.kept, want) }

// keys returns those of the plan's keys that the user gave.
func (s *side) keys() []plan.Key {
	keys := s.join.plan.Keys
	for len(keys) > 0 && keys[len(keys)-1].Columns[s.which] >= s.width() {
		keys = keys[:len(keys)-1]
	}
	return keys
}

func (s *side) keySlot(k plan.Key) int {
	return s.slot(table.Values(k.Columns[s.which], k.Fields[s.which]))
}

// A part of a want is a kept vector, or one made column.
type part struct {
	want table.Want
	slot int
}

const isMade = -1

func (s *side) split(want table.Want) (parts []part) {
	for rest := want.Columns; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(c table.Column) bool { return c.Index >= s.width() })
		if n < 0 {
			n = len(rest)
		}
		p := part{table.Want{Columns: rest[:max(n, 1)], Speller: want.Speller}, isMade}
		if n > 0 {
			p.slot = s.slot(p.want)
		}
		parts, rest = append(parts, p), rest[max(n, 1):]
	}
	return parts
}

// batchRows suits the cache, for rows of a usual size.
const batchRows = 8192

// Scan gives the rows, window after window.
func (s *side) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	recipes := make([][]part, len(scan.Wants))
	for i, want := range scan.Wants {
		recipes[i] = s.split(want)
	}
	if s.rows == nil {
		return nil
	}
	s.keyless.Store(0)
	next := s.rows.cut(run, scan.BatchRows)
	return run.Each(func() (flow.Task, error) {
		gather := next()
		if gather == nil {
			return nil, nil
		}
		return func(w *flow.Worker) error {
			a := w.Arena()
			defer w.Release(a)
			p, err := gather(a)
			if err != nil {
				return err
			}
			batch, err := (&assembly{side: s, piece: p, a: a}).batch(recipes)
			if err != nil {
				return err
			}
			return consume(w, batch)
		}, nil
	})
}
