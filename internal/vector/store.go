package vector

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A Store collects the batches of a column into one vector that lasts as long as its pool.
type Store interface {
	// Put copies a forced vector to the rows from first on. Workers call it concurrently.
	Put(a *mem.Arena, first int, v Vector)
	// Vector returns the whole column once every batch is in. It is called once.
	Vector(rows int) (Vector, error)
}

// NewStore returns a store for values of type t.
func NewStore(pool *mem.Pool, t arrow.DataType) Store {
	if IsText(t) {
		return newCodedStore(pool, t, NewTextStore(pool, nil))
	}
	if width := ByteWidth(t); width > 0 {
		fixed := &fixedStore{pool: pool, dataType: t, width: width, values: mem.NewRegion[byte](pool), missing: mem.NewRegion[bool](pool)}
		if width <= mem.SizeOf[uint32]() {
			return fixed
		}
		return newCodedStore(pool, t, fixed)
	}
	return newPieceStore(pool, t)
}

type textStore struct {
	data  *mem.Region[byte]
	spans *mem.Region[kernel.Span]
	blank kernel.Span
}

// NewTextStore returns a store for text in which NoRow picks blank.
func NewTextStore(pool *mem.Pool, blank []byte) Store {
	s := &textStore{mem.NewRegion[byte](pool), mem.NewRegion[kernel.Span](pool), kernel.SpanOrMissing(0, len(blank))}
	s.data.Append(len(blank), func(data []byte, _ int) { copy(data, blank) })
	return s
}

func (s *textStore) Put(a *mem.Arena, first int, v Vector) {
	s.spans.Fill(first, v.Len(), func(spans []kernel.Span) {
		taken, ok := v.(Taken)
		if !ok || taken.From.Len() >= v.Len() {
			AppendText(a, s.data, v, spans)
			return
		}
		// Rows repeat, so their bytes are stored once.
		distinct := mem.Make[kernel.Span](a, taken.From.Len())
		AppendText(a, s.data, taken.From, distinct)
		kernel.Gather64(mem.Cast[uint64](spans), mem.Cast[uint64](distinct), taken.Rows, uint64(s.blank))
	})
}

// AppendText copies the cells of v to the end of data, and fills spans with where they went.
func AppendText(a *mem.Arena, data *mem.Region[byte], v Vector, spans []kernel.Span) {
	claim := func(size int, fill func(room []byte, offset int)) {
		data.Append(size+mem.Slack, func(room []byte, offset int) {
			if offset+len(room) > kernel.MaxOffset {
				panic("one column holds over 32 GB of text in memory: lower --memory so that it spills")
			}
			fill(room, offset)
		})
	}
	if from, to, ok := endToEnd(v); ok {
		text := ToText(a, v)
		claim(to-from, func(room []byte, offset int) {
			copy(room, text.Data[from:to])
			shift := kernel.NewSpan(offset, 1) - kernel.NewSpan(from, 1)
			for row, span := range text.Spans[:len(spans)] {
				if spans[row] = span; span.Len() > 0 {
					spans[row] += shift
				}
			}
		})
		return
	}
	cells := Lay(a, v)
	claim(cells.Size(), func(room []byte, offset int) {
		cells.Stitch(room)
		cells.locate(spans, offset)
	})
}

// endToEnd returns where the cells of v start and end, if they lie one behind the other.
func endToEnd(v Vector) (from, to int, ok bool) {
	if whole, isArray := v.(Array); isArray && v.Len() > 0 {
		switch cells := whole.Array.(type) {
		case *array.String:
			return int(cells.ValueOffsets()[0]), int(cells.ValueOffsets()[v.Len()]), true
		case *array.LargeString:
			return int(cells.ValueOffsets()[0]), int(cells.ValueOffsets()[v.Len()]), true
		}
	}
	return 0, 0, false
}

func (s *textStore) Vector(rows int) (Vector, error) {
	return Text{s.data.Appended(), s.spans.First(rows), s.blank}, nil
}

type fixedStore struct {
	pool       *mem.Pool
	dataType   arrow.DataType
	width      int
	values     *mem.Region[byte]
	missing    *mem.Region[bool]
	anyMissing atomic.Bool
}

func (s *fixedStore) Put(a *mem.Arena, first int, v Vector) {
	batch := ToArrow(a, v, s.dataType)
	s.values.Fill(first*s.width, v.Len()*s.width, func(values []byte) {
		copy(values, ValueBytes(batch, s.width))
	})
	if batch.NullN() > 0 {
		s.anyMissing.Store(true)
		s.missing.Fill(first, v.Len(), func(missing []bool) {
			for row := range NullRows(batch) {
				missing[row] = true
			}
		})
	}
}

func (s *fixedStore) Vector(rows int) (Vector, error) {
	var validity []byte
	if s.anyMissing.Load() {
		missing := s.missing.First(rows)
		validity = Bitmap(mem.NewArena(s.pool), rows, func(row int) bool { return !missing[row] })
	}
	return FromBytes(s.dataType, rows, s.values.First(rows*s.width), validity), nil
}
