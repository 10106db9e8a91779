package hint

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/vector"
)

// A Sample is some keys, each standing for Weight of them. It is on Go's heap, so it outlives their batches.
type Sample struct {
	Weight  float64
	columns []vector.Text
}

// longestKey keeps a sample small. No one mistypes a key this long.
const longestKey = 512

// Len returns the number of keys.
func (s *Sample) Len() int {
	if len(s.columns) == 0 {
		return 0
	}
	return s.columns[0].Len()
}

// Add copies in keys, given column by column.
func (s *Sample) Add(columns []vector.Text) {
	if s.columns == nil {
		s.columns = make([]vector.Text, len(columns))
	}
keys:
	for row := range columns[0].Len() {
		for _, column := range columns {
			if column.Spans[row].Len() > longestKey {
				continue keys
			}
		}
		for i, column := range columns {
			kept := &s.columns[i]
			kept.Spans = append(kept.Spans, kernel.NewSpan(len(kept.Data), len(column.At(row))))
			kept.Data = append(kept.Data, column.At(row)...)
		}
	}
}

// Halve drops every other key.
func (s *Sample) Halve() {
	for i := range s.columns {
		spans := s.columns[i].Spans
		for row := 0; row < len(spans); row += 2 {
			spans[row/2] = spans[row]
		}
		s.columns[i].Spans = spans[:(len(spans)+1)/2]
	}
}
