package vector

import (
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A codedStore gives up beyond so many distinct values, or bytes of them.
const mostCodes, mostCodedBytes = 1 << 16, 1 << 20

// A codedStore keeps a column as four-byte codes for as long as its batches are
// rows of small dictionaries. That halves the memory of a span or a word, and
// a writer that wants a dictionary need not find the repeats again.
type codedStore struct {
	plain    Store
	pool     *mem.Pool
	dataType arrow.DataType

	mu       sync.Mutex
	codePool *mem.Pool
	codes    *mem.Region[uint32]
	known    map[string]uint32 // nil once the rows have moved to plain
	bytes    int
	batches  [][2]int // the first row of each, and its end
}

func newCodedStore(pool *mem.Pool, t arrow.DataType, plain Store) *codedStore {
	s := &codedStore{plain: plain, pool: pool, dataType: t, codePool: pool.Child(), known: map[string]uint32{}}
	s.codes = mem.NewRegion[uint32](s.codePool)
	return s
}

func (s *codedStore) Put(a *mem.Arena, first int, v Vector) {
	if !s.code(a, first, v) {
		s.plain.Put(a, first, v)
	}
}

// code stores v as codes, or else moves what is stored so far to plain.
func (s *codedStore) code(a *mem.Arena, first int, v Vector) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		return false
	}
	// A short batch late in a long column need not repeat its rows to be worth coding.
	taken, ok := v.(Taken)
	if ok && taken.From.Len() <= min(max(v.Len()/4, first/64), mostCodes) {
		if codes, fits := s.enter(a, taken.From); fits {
			s.codes.Fill(first, v.Len(), func(out []uint32) { kernel.Gather32(out, codes, taken.Rows, NoRow) })
			s.batches = append(s.batches, [2]int{first, first + v.Len()})
			return true
		}
	}
	s.moveToPlain()
	return false
}

// enter returns the code of each value, or NoRow if it is missing.
func (s *codedStore) enter(a *mem.Arena, values Vector) (codes []uint32, fits bool) {
	cells, codes := s.cells(a, values), mem.Make[uint32](a, values.Len())
	for row := range codes {
		code, ok := s.known[string(cells.At(row))]
		if cells.IsMissing(row) {
			code = NoRow
		} else if !ok {
			if s.bytes += cells.Spans[row].Len(); s.bytes > mostCodedBytes || len(s.known) == mostCodes {
				return nil, false
			}
			code = uint32(len(s.known))
			s.known[string(cells.At(row))] = code
		}
		codes[row] = code
	}
	return codes, true
}

// cells returns the bytes of each value.
func (s *codedStore) cells(a *mem.Arena, values Vector) Text {
	if IsText(s.dataType) {
		return ToText(a, values)
	}
	fixed, width := ToArrow(a, values, s.dataType), ByteWidth(s.dataType)
	spans := mem.Make[kernel.Span](a, values.Len())
	for row := range spans {
		spans[row] = kernel.NewSpan(row*width, width)
	}
	return Text{Data: ValueBytes(fixed, width), Spans: withoutNulls(spans, fixed.Data())}
}

// dictionary returns the known values and the place of each code among them.
// They are sorted, so that it does not matter which worker saw one first.
func (s *codedStore) dictionary(a *mem.Arena) (values Vector, places []uint32) {
	cells, places := NewTextBuilder(a, len(s.known)), mem.Make[uint32](a, len(s.known))
	for place, cell := range slices.Sorted(maps.Keys(s.known)) {
		cells.Add([]byte(cell))
		places[s.known[cell]] = uint32(place)
	}
	if IsText(s.dataType) {
		return cells.Text, places
	}
	return FromBytes(s.dataType, len(places), cells.Data, nil), places
}

func (s *codedStore) moveToPlain() {
	defer s.codePool.Close()
	if len(s.batches) > 0 {
		values, places := s.dictionary(mem.NewArena(s.codePool))
		a := mem.NewArena(s.codePool)
		for _, batch := range s.batches {
			rows := s.codes.First(batch[1])[batch[0]:]
			kernel.Gather32(rows, places, rows, NoRow)
			s.plain.Put(a, batch[0], Taken{values, Selection{Rows: rows, Padded: true}})
			a.Reset()
		}
	}
	s.known, s.batches = nil, nil
}

func (s *codedStore) Vector(rows int) (Vector, error) {
	if len(s.batches) == 0 {
		return s.plain.Vector(rows)
	}
	values, places := s.dictionary(mem.NewArena(s.pool))
	codes := s.codes.First(rows)
	kernel.Gather32(codes, places, codes, NoRow)
	return Taken{values, Selection{Rows: codes, Padded: slices.Contains(codes, NoRow)}}, nil
}
