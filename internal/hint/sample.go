package hint

import (
	"slices"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/vector"
)

// A Sample is some keys, each standing for Weight of them. It is on Go's heap, so it outlives their batches.
type Sample struct {
	Weight  float64
	columns []vector.Text
}

// longestKey keeps a sample small. No one mistypes a key this long, so a longer one is kept as missing.
const longestKey = 512

// Len returns the number of keys.
func (s *Sample) Len() int {
	if len(s.columns) == 0 {
		return 0
	}
	return s.columns[0].Len()
}

// Columns returns the keys, column by column.
func (s *Sample) Columns() []vector.Text { return s.columns }

// Add copies in keys, given column by column.
func (s *Sample) Add(columns []vector.Text) {
	if s.columns == nil {
		s.columns = make([]vector.Text, len(columns))
	}
	for i, column := range columns {
		size := 0
		for _, span := range column.Spans {
			size += min(span.Len(), longestKey)
		}
		data, spans := slices.Grow(s.columns[i].Data, size), slices.Grow(s.columns[i].Spans, column.Len())
		for _, span := range column.Spans {
			if span.Len() > longestKey {
				spans = append(spans, kernel.Missing)
				continue
			}
			spans = append(spans, kernel.NewSpan(len(data), span.Len()))
			data = append(data, span.In(column.Data)...)
		}
		s.columns[i] = vector.Text{Data: data, Spans: spans}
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

// keys are one side's samples, put together.
type keys struct {
	Sample
	weights   []float32
	estimated bool
}

func gather(samples []Sample) (k keys) {
	for _, s := range samples {
		if s.Len() > 0 {
			k.Add(s.columns)
			k.weights = append(k.weights, slices.Repeat([]float32{float32(s.Weight)}, s.Len())...)
			k.estimated = k.estimated || s.Weight > 1
		}
	}
	return k
}
