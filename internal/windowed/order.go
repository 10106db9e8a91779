package windowed

import (
	"cmp"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// inOrder joins the round. The join writes right-only rows last, so that its
// result is two runs, each in order of window: those are set aside and merged.
func (j *Join) inOrder(run *flow.Run, scan table.Scan, consume table.Consumer) (err error) {
	r := j.sides[table.Left].round
	if !j.plan.Kind.Pads(table.Right) && j.plan.Operation != plan.CoGroup || r != nil && len(r.windows) < 2 {
		return j.Join.Scan(run, scan, consume)
	}
	scan.Wants = append(slices.Clip(scan.Wants), table.Values(0, windowStart.field()), table.Values(1, windowEnd.field()))
	m := &merger{run: run, file: spool.NewFile(run.TempDir), types: table.StoredTypes(scan.Wants), name: j.Describe().Name}
	pool := run.Pool.Child()
	defer pool.Close()
	defer func() { err = errors.Join(err, m.file.Close()) }()
	m.file.Keep(pool, run.Memory/10)
	if err := j.Join.Scan(run, scan, m.add); err != nil {
		return err
	}
	return m.merge(pool, consume)
}

type merger struct {
	run   *flow.Run
	file  *spool.File
	types []arrow.DataType // the last two are the bounds
	name  string
	runs  [2][]spool.Block
	// last is the window of the last row added.
	last window.Span
}

type bounds struct{ starts, ends []int64 }

func boundsOf(a *mem.Arena, vectors []vector.Vector) bounds {
	values := func(v vector.Vector) []int64 { return vector.Values[int64](vector.ToArrow(a, v, boundType)) }
	return bounds{values(vectors[len(vectors)-2]), values(vectors[len(vectors)-1])}
}

func (b bounds) at(row int) window.Span { return window.Span{Start: b.starts[row], End: b.ends[row]} }

func precedes(a, b window.Span) bool {
	return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) < 0
}

func (m *merger) add(w *flow.Worker, batch table.Batch) error {
	a := w.Arena()
	defer w.Release(a)
	vectors, err := vector.ForceAll(a, batch.Vectors)
	if err != nil || batch.Rows == 0 {
		return err
	}
	b := boundsOf(a, vectors)
	for from := 0; from < batch.Rows; {
		to := from + 1
		for to < batch.Rows && !precedes(b.at(to), b.at(to-1)) {
			to++
		}
		block, err := m.file.Write(a, vector.TakeAll(a, vectors, vector.Range(a, from, to)), m.types)
		if err != nil {
			return err
		}
		block.Rows = to - from
		err = w.InTurn(batch.More || to < batch.Rows, func() error {
			which := 0
			if m.runs[1] != nil || m.runs[0] != nil && precedes(b.at(from), m.last) {
				which = 1
			}
			m.runs[which], m.last = append(m.runs[which], block), b.at(to-1)
			return nil
		})
		if from = to; err != nil {
			return err
		}
	}
	return nil
}

// A head is the block of a run that is being merged.
type head struct {
	arena   *mem.Arena
	vectors []vector.Vector
	bounds
	at, rows int
}

func (m *merger) merge(pool *mem.Pool, consume table.Consumer) (err error) {
	heads := [2]*head{{arena: mem.NewArena(pool)}, {arena: mem.NewArena(pool)}}
	for err == nil {
		for i, h := range heads {
			if h.at == h.rows && len(m.runs[i]) > 0 {
				h.arena.Reset()
				if h.vectors, err = m.file.Read(h.arena, m.runs[i][0], m.types); err != nil {
					return err
				}
				h.bounds, h.at, h.rows, m.runs[i] = boundsOf(h.arena, h.vectors), 0, m.runs[i][0].Rows, m.runs[i][1:]
			}
		}
		if heads[0].at == heads[0].rows && heads[1].at == heads[1].rows {
			break
		}
		err = m.run.Ranges(1, 1, func(w *flow.Worker, _, _ int) error { return m.step(w, heads[0], heads[1], consume) })
	}
	return err
}

// step merges until one of the heads that have rows is used up.
func (m *merger) step(w *flow.Worker, first, second *head, consume table.Consumer) error {
	a := w.Arena()
	defer w.Release(a)
	from := [2]int{first.at, second.at}
	fromSecond := mem.Make[bool](a, first.rows+second.rows)[:0]
	for first.at < first.rows && second.at < second.rows {
		isSecond := precedes(second.bounds.at(second.at), first.bounds.at(first.at))
		if fromSecond = append(fromSecond, isSecond); isSecond {
			second.at++
		} else {
			first.at++
		}
	}
	if len(fromSecond) == 0 {
		first.at, second.at = first.rows, second.rows
	}
	order := vector.Range(a, 0, first.at-from[0]+second.at-from[1])
	firstRow, secondRow := new(uint32(0)), new(uint32(first.at-from[0]))
	for i, isSecond := range fromSecond {
		row := firstRow
		if isSecond {
			row = secondRow
		}
		order.Rows[i], order.Increasing = *row, false
		*row++
	}
	batch := table.Batch{Rows: order.Len(), Locate: func(int) table.Place { return table.Place{Name: m.name} }}
	for column, t := range m.types[:len(m.types)-2] {
		var parts []vector.Vector
		for i, h := range []*head{first, second} {
			if h.at > from[i] {
				parts = append(parts, vector.Take(a, h.vectors[column], vector.Range(a, from[i], h.at)))
			}
		}
		stacked, err := vector.Stack(a, parts, t)
		if err != nil {
			return err
		}
		batch.Vectors = append(batch.Vectors, vector.Take(a, stacked, order))
	}
	return consume(w, batch)
}
