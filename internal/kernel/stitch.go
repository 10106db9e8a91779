package kernel

// A Span locates a cell in a byte slice: its offset above, its length below.
// The zero Span is a missing cell.
type Span uint64

const lengthBits = 28

// MaxSpan and MaxOffset are the largest length and offset that a Span holds. Its top bit is free.
const (
	MaxSpan   = 1<<lengthBits - 1
	MaxOffset = 1<<(63-lengthBits) - 1
)

// Missing is a cell with no value, and Empty one whose value has no bytes.
const (
	Missing Span = 0
	Empty   Span = 1 << lengthBits
)

// NewSpan returns the span of a cell that is present.
func NewSpan(offset, length int) Span {
	if length == 0 {
		return Empty
	}
	return Span(offset)<<lengthBits | Span(length)
}

// SpanOrMissing is NewSpan for formats where an empty cell is a missing one.
func SpanOrMissing(offset, length int) Span {
	span := Span(offset)<<lengthBits | Span(length)
	if length == 0 {
		span = Missing
	}
	return span
}

// Offset returns where the cell starts.
func (s Span) Offset() int { return int(s >> lengthBits) }

// Len returns the cell's length.
func (s Span) Len() int { return int(s & MaxSpan) }

// In returns the cell's bytes.
func (s Span) In(data []byte) []byte {
	if s.Len() == 0 {
		return nil
	}
	return data[s.Offset() : s.Offset()+s.Len()]
}

// A Strand is one column of the rows that Stitch writes. The assembly relies on its layout.
type Strand struct {
	Data  []byte
	Spans []Span
	// After is the byte written behind each cell, if Gap is 1 and not 0.
	After, Gap int
}

// overrun is how far past a cell's end the vector form reads and writes.
const overrun = 64

// A Stitching is a set of strands of equal length, measured and ready to be written.
type Stitching struct {
	strands []Strand
	rows    int
	size    int
	roomy   bool // every strand may be read past the end of its cells
}

// Measure prepares to write the first rows cells of the strands, row by row.
func Measure(strands []Strand, rows int) Stitching {
	s := Stitching{strands: strands, rows: rows, roomy: true}
	for _, strand := range strands {
		size, end := extent(strand.Spans[:rows])
		s.size += size + rows*strand.Gap
		s.roomy = s.roomy && end+overrun <= cap(strand.Data)
	}
	return s
}

func extentGo(spans []Span) (size, end int) {
	for _, span := range spans {
		size += span.Len()
		end = max(end, span.Offset()+span.Len())
	}
	return size, end
}

// Size returns the number of bytes that Stitch writes.
func (s Stitching) Size() int { return s.size }

// Stitch writes the rows to out. It is fastest when out has 64 bytes of spare
// capacity behind them, which it may overwrite.
func (s Stitching) Stitch(out []byte) {
	if s.roomy && s.size > 0 && s.size+overrun <= cap(out) {
		stitch(out[:s.size], s.strands, s.rows)
	} else {
		stitchGo(out[:s.size], s.strands, s.rows)
	}
}

func stitchGo(out []byte, strands []Strand, rows int) {
	at := 0
	for row := range rows {
		for i := range strands {
			strand := &strands[i]
			at += copy(out[at:], strand.Spans[row].In(strand.Data))
			if strand.Gap > 0 {
				out[at] = byte(strand.After)
				at++
			}
		}
	}
}
