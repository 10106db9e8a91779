package suggest

import (
	"bytes"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// A table's sketches share sampledValues, and each gets from leastSample to mostSample of them.
	sampledValues = 1 << 16
	leastSample   = 128
	mostSample    = 4096
	// longestKey is the longest cell that is taken for a key.
	longestKey = 256
	// noValue is the hash of a row that has no key.
	noValue = 0

	everyNormalization = equality.Trim | equality.Case | equality.Unicode | equality.Zeros
)

// sketchBoth sketches the given sets of columns on each side, so that each side knows of the other's samples.
func (s *search) sketchBoth(sets [2][][]int) (sketches [2][]*sketch, err error) {
	small := table.Left
	if uint64(s.tables[table.Right].Bytes) < uint64(s.tables[table.Left].Bytes) { // an unknown size is the largest
		small = table.Right
	}
	large := small.Other()
	if sketches[small], err = s.sketch(small, sets[small], nil); err != nil {
		return sketches, err
	}
	if sketches[large], err = s.sketch(large, sets[large], filterOf(sketches[small])); err != nil {
		return sketches, err
	}
	if slices.ContainsFunc(sketches[small], func(k *sketch) bool { return !k.isComplete() }) {
		sketches[small], err = s.sketch(small, sets[small], filterOf(sketches[large]))
	}
	return sketches, err
}

// sketch reads one side once.
func (s *search) sketch(side table.Side, sets [][]int, wanted *filter) ([]*sketch, error) {
	sketches, wantOf := make([]*sketch, len(sets)), map[int]int{}
	scan := table.Scan{Again: true}
	for i, set := range sets {
		sketches[i] = newSketch(set, min(max(sampledValues/len(sets), leastSample), mostSample), wanted)
		for _, column := range set {
			if _, ok := wantOf[column]; !ok {
				wantOf[column], scan.Wants = len(scan.Wants), append(scan.Wants, table.Values(column, s.field(side, column)))
			}
		}
	}
	var rows atomic.Int64
	err := s.sources[side].Scan(s.run, scan, func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		rows.Add(int64(batch.Rows))
		vectors, err := vector.ForceAll(a, batch.Vectors)
		if err != nil {
			return err
		}
		hashed, picked := make([]hashes, len(vectors)), mem.Make[uint32](a, batch.Rows)
		for i, v := range vectors {
			hashed[i] = hashColumn(a, v, scan.Wants[i].Columns[0].As)
		}
		for _, k := range sketches {
			h := hashed[wantOf[k.columns[0]]]
			for _, column := range k.columns[1:] {
				h = h.with(a, hashed[wantOf[column]])
			}
			k.add(h, picked)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.rows[side] = rows.Load()
	return sketches, s.run.Ranges(len(sketches), 1, func(_ *flow.Worker, i, _ int) error {
		sketches[i].finish()
		return nil
	})
}

// hashes has those of an entry for each row of a batch.
type hashes struct {
	exact, loose []uint64
	// cells is empty for several columns taken together.
	cells vector.Text
}

func hashColumn(a *mem.Arena, v vector.Vector, field table.Field) hashes {
	h := hashes{mem.Zeroed[uint64](a, v.Len()), mem.Zeroed[uint64](a, v.Len()), value.FormatKey(a, v, field.Type)}
	normalized, isNumber := everyNormalization.Apply(a, h.cells), value.Family(field.Type) == value.Number
	for row := range h.exact {
		cell, plain := h.cells.At(row), normalized.At(row)
		if isNumber && bytes.IndexByte(plain, '.') >= 0 && bytes.IndexByte(plain, 'e') < 0 {
			plain = withoutEmptyPlaces(plain)
		}
		if len(plain) == 0 || len(cell) > longestKey {
			continue
		}
		h.exact[row] = xxh3.Hash(cell)
		if h.loose[row] = h.exact[row]; !bytes.Equal(cell, plain) {
			h.loose[row] = xxh3.Hash(plain)
		}
	}
	return h
}

// withoutEmptyPlaces writes a typed 7.0 as the integer 7 that it equals.
func withoutEmptyPlaces(number []byte) []byte {
	if number = bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte(".")); len(number) == 0 {
		return []byte("0")
	}
	return number
}

func (h hashes) with(a *mem.Arena, next hashes) hashes {
	both := hashes{exact: mem.Zeroed[uint64](a, len(h.exact)), loose: mem.Zeroed[uint64](a, len(h.exact))}
	for row := range both.exact {
		if h.loose[row] != noValue && next.loose[row] != noValue {
			both.exact[row], both.loose[row] = mix(h.exact[row], next.exact[row]), mix(h.loose[row], next.loose[row])
		}
	}
	return both
}

// mix combines two hashes so that their order matters.
func mix(first, second uint64) uint64 {
	high, low := bits.Mul64(first^0x9e3779b97f4a7c15, second)
	return high ^ low
}

func (h hashes) text(row int) string {
	if h.cells.Len() == 0 {
		return ""
	}
	return string(h.cells.At(row))
}
