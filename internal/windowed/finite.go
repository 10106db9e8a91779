package windowed

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/sorter"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// Scan joins finite inputs, which need be neither sorted nor small.
func (j *Join) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) (err error) {
	if err := j.rehearse(run, func() error { return j.inOrder(run, scan, discard) }); err != nil {
		return err
	}
	f := &finite{Join: j, run: run, again: scan.Again}
	defer func() {
		for _, s := range f.sorters {
			err = errors.Join(err, s.Close())
		}
	}()
	fill := f.fillGrid
	if j.timing.scheme.PerKey() {
		fill = f.fillSessions
	}
	for _, s := range j.sides {
		f.sorted[s.which] = f.newSorter(2, slices.Concat([]arrow.DataType{integer, integer}, s.storedTypes())...)
		s.rows = sortedRows{f, f.sorted[s.which]}
	}
	if err := fill(); err != nil {
		return err
	}
	return j.inOrder(run, scan, consume)
}

// finite is one scan of finite inputs.
type finite struct {
	*Join
	run   *flow.Run
	again bool
	// sorted has a side's rows once for each of their windows: its end, its start, and then the storedTypes.
	sorted  [2]*sorter.Sorter
	sorters []*sorter.Sorter
	// files has a place in each file that rows came from.
	files []table.Place
}

var integer = arrow.PrimitiveTypes.Int64

func integers(values []int64) vector.Vector { return vector.Fixed(integer, values, nil) }

func integersOf(a *mem.Arena, v vector.Vector) []int64 {
	return vector.Values[int64](vector.ToArrow(a, v, integer))
}

func (f *finite) newSorter(keys int, types ...arrow.DataType) *sorter.Sorter {
	f.sorters = append(f.sorters, sorter.New(f.run, keys, types...))
	return f.sorters[len(f.sorters)-1]
}

// storedTypes are those of a row's place, and of what the join wants of it.
func (s *side) storedTypes() []arrow.DataType {
	return slices.Concat([]arrow.DataType{integer}, table.StoredTypes(s.kept[:s.joined]))
}

// A stored place has a file's number above these bits, and a line in them.
const lineBits = 40

// read calls add with each batch of a side in turn, as its storedTypes, and with its times and any session keys.
func (f *finite) read(s *side, add func(a *mem.Arena, stored []vector.Vector, times []int64, keys []sessionKey) error) error {
	return s.Source.Scan(f.run, table.Scan{Wants: s.kept, Again: f.again}, func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		vectors, err := vector.ForceAll(a, batch.Vectors)
		if err != nil || batch.Rows == 0 {
			return err
		}
		places, times := feed.PlacesOf(batch), mem.Make[int64](a, batch.Rows)
		if faults := f.clock.read(a, vectors[s.timeSlot], s.timeField(), times); len(faults) > 0 {
			row := slices.Index(times, noTime)
			return fmt.Errorf("%s: %w", batch.Locate(row), faults[row])
		}
		var keys []sessionKey
		if f.timing.scheme.PerKey() {
			keys = s.sessionKeys(a, vectors, mem.Zeroed[sessionKey](a, batch.Rows))
		}
		return w.InTurn(batch.More, func() error {
			if first := places.Place(0); len(f.files) == 0 || f.files[len(f.files)-1].Name != first.Name {
				f.files = append(f.files, first)
			}
			stored := mem.Make[int64](a, batch.Rows)
			for row := range stored {
				stored[row] = int64(len(f.files)-1)<<lineBits | places.Place(row).Line
			}
			return add(a, slices.Concat([]vector.Vector{integers(stored)}, vectors[:s.joined]), times, keys)
		})
	})
}

// fillGrid is for windows that a row's time alone decides.
func (f *finite) fillGrid() error {
	pool := f.run.Pool.Child()
	defer pool.Close()
	scratch, step := mem.NewArena(pool), f.run.BatchRows(batchRows)
	for _, s := range f.sides {
		var series window.Series
		err := f.read(s, func(a *mem.Arena, stored []vector.Vector, times []int64, _ []sessionKey) error {
			rows, ends, starts := mem.Make[uint32](a, step)[:0], mem.Make[int64](a, step)[:0], mem.Make[int64](a, step)[:0]
			for row, t := range times {
				if !series.Cell.Holds(t) {
					series = f.timing.scheme.WindowsOf(t)
				}
				for n := range series.Count {
					span := series.At(n)
					rows, ends, starts = append(rows, uint32(row)), append(ends, span.End), append(starts, span.Start)
					if len(rows) < step && (row < len(times)-1 || n < series.Count-1) {
						continue
					}
					scratch.Reset()
					taken := vector.TakeAll(scratch, stored, vector.Selection{Rows: rows})
					if err := f.sorted[s.which].Add(scratch, slices.Concat([]vector.Vector{integers(ends), integers(starts)}, taken)); err != nil {
						return err
					}
					rows, ends, starts = rows[:0], ends[:0], starts[:0]
				}
			}
			return nil
		})
		if err == nil {
			err = f.sorted[s.which].Finish()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sortedRows gives a side of finite inputs to the join.
type sortedRows struct {
	*finite
	*sorter.Sorter
}

func (r sortedRows) cut(_ *flow.Run, preferred int) func() gatherer {
	at, step := 0, r.BatchRows(max(batchRows, preferred))
	return func() gatherer {
		from, to := at, min(at+step, r.Rows())
		if at = to; from == to {
			return nil
		}
		return func(a *mem.Arena) (piece, error) { return r.gather(a, from, to) }
	}
}

func (r sortedRows) gather(a *mem.Arena, from, to int) (piece, error) {
	vectors, err := r.Read(a, from, to)
	if err != nil {
		return piece{}, err
	}
	ends, starts, places := integersOf(a, vectors[0]), integersOf(a, vectors[1]), integersOf(a, vectors[2])
	p := newPiece(a, to-from, to-from)
	for row, end := range ends {
		p.addRows(window.Span{Start: starts[row], End: end}, 1)
	}
	p.take = func(slot int) (vector.Vector, error) { return vectors[3+slot], nil }
	p.locate = func(row int) table.Place {
		place := r.files[places[row]>>lineBits]
		place.Line = places[row] & (1<<lineBits - 1)
		return place
	}
	return p, nil
}
