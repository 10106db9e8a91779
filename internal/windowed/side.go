package windowed

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A side is an input as the join of a round sees it: just the rows of that round.
type side struct {
	table.Source
	join  *Join
	which table.Side
	// kept is what every block holds.
	kept     []table.Want
	timeSlot int
	round    *round
}

func (s *side) width() int { return len(s.Describe().Schema.Fields) }

func (s *side) timeField() table.Field {
	return s.Describe().Schema.Fields[s.join.timing.columns[s.which]]
}

// slot returns where blocks have a want, which it adds if it is new.
func (s *side) slot(want table.Want) int {
	sameColumn := func(a, b table.Column) bool {
		return a.Index == b.Index && a.As.Name == b.As.Name && arrow.TypeEqual(a.As.Type, b.As.Type)
	}
	for slot, kept := range s.kept {
		if kept.Speller == want.Speller && slices.EqualFunc(kept.Columns, want.Columns, sameColumn) {
			return slot
		}
	}
	s.kept = append(s.kept, want)
	return len(s.kept) - 1
}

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

// Scan gives the rows of the round, window after window.
func (s *side) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	recipes := make([][]part, len(scan.Wants))
	for i, want := range scan.Wants {
		recipes[i] = s.split(want)
	}
	if s.round == nil {
		return nil
	}
	rows, limit := cursor{entries: s.round.entries[s.which]}, run.BatchRows(max(batchRows, scan.BatchRows))
	return run.Each(func() (flow.Task, error) {
		stretches := rows.next(limit, max(limit/8, scan.BatchRows))
		if len(stretches) == 0 {
			return nil, nil
		}
		return func(w *flow.Worker) error {
			a := w.Arena()
			defer w.Release(a)
			batch, err := s.gather(a, stretches).batch(recipes)
			if err != nil {
				return err
			}
			return consume(w, batch)
		}, nil
	})
}

// A held block is one with rows that may still be needed.
type held struct {
	*feed.Block
	order  int64 // of arrival
	size   int64
	times  []int64
	faults map[int]error
	// keys is set for sessions.
	keys []xxh3.Uint128
	// A stream has each row's state, and counts those that are not gone, and one more while it reads the block.
	states []state
	live   int
}

type state uint8

const (
	gone state = iota
	waiting
	matched
)

// What holding takes beyond the vectors, roughly.
const blockBytes, rowBytes, sessionBytes = 500, 32, 160

func (s *side) hold(a *mem.Arena, b *feed.Block) *held {
	h := &held{Block: b, size: int64(blockBytes + b.Bytes + b.Rows*rowBytes)}
	if b.Unreadable != nil {
		h.times, h.faults = []int64{noTime}, map[int]error{0: b.Unreadable}
		return h
	}
	h.times, h.faults = s.join.clock.read(a, b.Vectors[s.timeSlot], s.timeField())
	if s.join.timing.Window != nil && s.join.timing.scheme.PerKey() {
		h.keys, h.size = s.sessionKeys(a, b), h.size+int64(b.Rows*sessionBytes)
	}
	return h
}

// sessionKeys gives equal keys of both sides one hash. Keys that match nothing have sessions of their own side.
func (s *side) sessionKeys(a *mem.Arena, b *feed.Block) []xxh3.Uint128 {
	hashes, encoded := make([]xxh3.Uint128, b.Rows), make([]byte, 0, 64)
	for _, k := range s.keys() {
		v := b.Vectors[s.keySlot(k)]
		keys := k.Reader(s.which).Read(a, v)
		var cells vector.Text
		for row, so := range hashes {
			state := keys.StateOf(row)
			encoded = append(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(encoded[:0], so.Hi), so.Lo), byte(state))
			switch {
			case state == equality.Present && k.Rule.IsText:
				encoded = append(encoded, keys.Text.At(row)...)
			case state == equality.Present:
				encoded = binary.LittleEndian.AppendUint64(encoded, keys.Words[row])
			case state != equality.Missing || !s.join.plan.NullsEqual || s.join.groupsMissing:
				if cells.Spans == nil {
					cells = value.FormatKey(a, v, k.Fields[s.which].Type)
				}
				encoded = append(append(encoded, byte(s.which)), cells.At(row)...)
			}
			hashes[row] = xxh3.Hash128(encoded)
		}
	}
	return hashes
}
