package hint

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/vector"
)

// suspects returns the foldings that could make a difference to a key column,
// from a glance at its bytes. For most keys that is none, and the search is over.
func suspects(samples [2][]Sample, column int) (possible folding) {
	var anywhere, first, last [256]bool
	var firstCells [2][]byte
	for side := range samples {
		if !slices.ContainsFunc(samples[side], func(s Sample) bool { return s.Len() > 0 }) {
			return 0
		}
		for _, s := range samples[side] {
			if s.Len() > 0 {
				mark(s.columns[column], &anywhere, &first, &last)
				firstCells[side] = s.columns[column].At(0)
			}
		}
	}
	if slices.Contains(anywhere[utf8.RuneSelf:], true) {
		possible |= normalizations
	}
	if slices.Contains(first[:' '+1], true) || slices.Contains(last[:' '+1], true) {
		possible |= spaces | zeros
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		if anywhere[letter] && anywhere[letter-'a'+'A'] {
			possible |= letterCase
		}
	}
	if first['0'] {
		possible |= zeros
	}
	if anywhere['.'] || anywhere['+'] || first['-'] {
		possible |= numbers
	}
	if mayBeDate(firstCells[0]) && mayBeDate(firstCells[1]) {
		possible |= dates
	}
	return possible
}

// mark notes the bytes of cells, and those at the ends of any longer than one.
func mark(cells vector.Text, anywhere, first, last *[256]bool) {
	for _, c := range cells.Data {
		anywhere[c] = true
	}
	for _, span := range cells.Spans {
		if cell := span.In(cells.Data); len(cell) > 1 {
			first[cell[0]], last[cell[len(cell)-1]] = true, true
		}
	}
}

func mayBeDate(cell []byte) bool {
	return len(cell) >= len("20240102") && (bytes.Contains(cell, []byte("19")) || bytes.Contains(cell, []byte("20"))) || len(cell) == 0 || isMarker(cell)
}
