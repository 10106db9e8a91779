package windowed

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/sorter"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// A sessionKey is a hash, long enough to stand for a row's key.
type sessionKey = [2]uint64

// sessionKeys fills zeroed hashes, alike for equal keys of both sides. Keys that match nothing have sessions of their own side.
func (s *side) sessionKeys(a *mem.Arena, kept []vector.Vector, hashes []sessionKey) []sessionKey {
	encoded := make([]byte, 0, 64)
	var keyless []int
	for _, k := range s.keys() {
		v := kept[s.keySlot(k)]
		keys := k.Reader(s.which).Read(a, v)
		var cells vector.Text
		for row, so := range hashes {
			state := keys.StateOf(row)
			encoded = append(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(encoded[:0], so[0]), so[1]), byte(state))
			switch {
			case state == equality.Present && k.Rule.IsText:
				encoded = append(encoded, keys.Text.At(row)...)
			case state == equality.Present:
				encoded = binary.LittleEndian.AppendUint64(encoded, keys.Words[row])
			case state == equality.Missing && s.join.groupsMissing:
				keyless = append(keyless, row)
			case state != equality.Missing || !s.join.plan.NullsEqual:
				if cells.Spans == nil {
					cells = value.FormatKey(a, v, k.Fields[s.which].Type)
				}
				encoded = append(append(encoded, byte(s.which)), cells.At(row)...)
			}
			hash := xxh3.Hash128(encoded)
			hashes[row] = sessionKey{hash.Hi, hash.Lo}
		}
	}
	// Rows that form one group share its sessions, whichever part of their key is missing.
	for _, row := range keyless {
		hashes[row] = sessionKey{0, uint64(s.which)}
	}
	return hashes
}

// fillSessions finds the sessions of finite inputs, with no more memory for a long session or many keys than for few:
//
//  1. The rows are held as they come, and numbered through both sides.
//  2. Their keys, times and numbers are sorted, which brings each session together.
//  3. Each number is given its session, and they are sorted back to lie beside the rows.
func (f *finite) fillSessions() error {
	events, spans := f.newSorter(3, integer, integer, integer, integer), f.newSorter(1, integer, integer, integer)
	var held [2]*sorter.Sorter
	for _, s := range f.sides {
		held[s.which] = f.newSorter(0, s.storedTypes()...)
		err := f.read(s, func(a *mem.Arena, stored []vector.Vector, times []int64, keys []sessionKey) error {
			high, low, numbers := mem.Make[int64](a, len(keys)), mem.Make[int64](a, len(keys)), mem.Make[int64](a, len(keys))
			for row, key := range keys {
				high[row], low[row], numbers[row] = int64(key[0]), int64(key[1]), int64(events.Rows()+row)
			}
			if err := held[s.which].Add(a, stored); err != nil {
				return err
			}
			return events.Add(a, []vector.Vector{integers(high), integers(low), integers(times), integers(numbers)})
		})
		if err == nil {
			err = held[s.which].Finish()
		}
		if err != nil {
			return err
		}
	}
	if err := f.findSessions(events, spans); err != nil {
		return err
	}
	first := 0
	for side, rows := range held {
		if err := f.joinSpans(rows, spans, first, f.sorted[side]); err != nil {
			return err
		}
		first += rows.Rows()
	}
	return spans.Close()
}

// An eventReader reads sorted events from the first to the last.
type eventReader struct {
	*sorter.Sorter
	arena                     *mem.Arena
	from                      int
	high, low, times, numbers []int64
}

// seek brings an event into the slices, and returns its index there.
func (r *eventReader) seek(event, step int) (int, error) {
	if event < r.from+len(r.times) {
		return event - r.from, nil
	}
	r.arena.Reset()
	v, err := r.Read(r.arena, event, min(event+step, r.Rows()))
	if err == nil {
		r.from, r.high, r.low, r.times, r.numbers = event, integersOf(r.arena, v[0]), integersOf(r.arena, v[1]), integersOf(r.arena, v[2]), integersOf(r.arena, v[3])
	}
	return 0, err
}

// findSessions has one reader run ahead to the end of each session, and another follow to label its events.
func (f *finite) findSessions(events, spans *sorter.Sorter) error {
	if err := events.Finish(); err != nil {
		return err
	}
	pool := f.run.Pool.Child()
	defer pool.Close()
	lead, trail := &eventReader{Sorter: events, arena: mem.NewArena(pool)}, &eventReader{Sorter: events, arena: mem.NewArena(pool)}
	a, step, next := mem.NewArena(pool), f.run.BatchRows(batchRows), 0
	var session window.Span
	for from := 0; from < events.Rows(); from += step {
		_, err := trail.seek(from, step)
		if err != nil {
			return err
		}
		a.Reset()
		ends, starts := mem.Make[int64](a, len(trail.times)), mem.Make[int64](a, len(trail.times))
		for i := range ends {
			if from+i == next {
				if session, next, err = lead.session(&f.timing.scheme, next, step); err != nil {
					return err
				}
			}
			ends[i], starts[i] = session.End, session.Start
		}
		if err := cmp.Or(f.run.Context.Err(), spans.Add(a, []vector.Vector{integers(trail.numbers), integers(ends), integers(starts)})); err != nil {
			return err
		}
	}
	return errors.Join(events.Close(), spans.Finish())
}

// session returns the session that an event begins, and the first event behind it.
func (r *eventReader) session(scheme *window.Scheme, first, step int) (session window.Span, next int, _ error) {
	var key [2]int64
	for next = first; next < r.Rows(); next++ {
		i, err := r.seek(next, step)
		if err != nil {
			return session, next, err
		}
		if next == first {
			key, session.Start = [2]int64{r.high[i], r.low[i]}, r.times[i]
		} else if key != [2]int64{r.high[i], r.low[i]} || !session.Holds(r.times[i]) {
			break
		}
		session.End = scheme.LastEnd(r.times[i])
	}
	return session, next, nil
}

// joinSpans sorts rows by their spans, which start at first.
func (f *finite) joinSpans(rows, spans *sorter.Sorter, first int, sorted *sorter.Sorter) error {
	pool := f.run.Pool.Child()
	defer pool.Close()
	a, step := mem.NewArena(pool), rows.BatchRows(batchRows)
	for from := 0; from < rows.Rows(); from += step {
		a.Reset()
		to := min(from+step, rows.Rows())
		stored, storedErr := rows.Read(a, from, to)
		bounds, err := spans.Read(a, first+from, first+to)
		if err := cmp.Or(f.run.Context.Err(), storedErr, err); err != nil {
			return err
		}
		if err := sorted.Add(a, slices.Concat(bounds[1:], stored)); err != nil {
			return err
		}
	}
	return errors.Join(rows.Close(), sorted.Finish())
}
