package vector

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A Layout is the rows of a text vector, ready to be written one after another.
type Layout struct {
	kernel.Stitching
	strands []kernel.Strand
}

// Lay prepares to write the rows of a forced text vector with nothing between them.
func Lay(a *mem.Arena, v Vector) Layout { return measure(appendStrands(a, nil, v), v.Len()) }

// LayLines is Lay with the byte end behind each row.
func LayLines(a *mem.Arena, v Vector, end byte) Layout {
	strands := appendStrands(a, nil, v)
	follow(strands, end)
	return measure(strands, v.Len())
}

func measure(strands []kernel.Strand, rows int) Layout {
	return Layout{kernel.Measure(strands, rows), strands}
}

func appendStrands(a *mem.Arena, strands []kernel.Strand, v Vector) []kernel.Strand {
	joined, ok := v.(Joined)
	if !ok {
		text := ToText(a, v)
		return append(strands, kernel.Strand{Data: text.Data, Spans: text.Spans})
	}
	for i, part := range joined.Parts {
		if i > 0 && joined.Separator != 0 {
			follow(strands, joined.Separator)
		}
		strands = appendStrands(a, strands, part)
	}
	return strands
}

func follow(strands []kernel.Strand, b byte) {
	last := &strands[len(strands)-1]
	last.After, last.Gap = int(b), 1
}

// locate fills spans with where each row lies once stitched at offset.
func (l Layout) locate(spans []kernel.Span, offset int) {
	if len(l.strands) == 1 {
		for row, span := range l.strands[0].Spans[:len(spans)] {
			if span.Len() > 0 {
				span = kernel.NewSpan(offset, span.Len())
			}
			spans[row] = span
			offset += span.Len()
		}
		return
	}
	for row := range spans {
		length := 0
		for i := range l.strands {
			length += l.strands[i].Spans[row].Len() + l.strands[i].Gap
		}
		checkCell(length)
		spans[row] = kernel.NewSpan(offset, length)
		offset += length
	}
}
