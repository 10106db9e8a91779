package vector

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
)

// A pieceStore takes the types that cannot be filled in place: it copies each batch, and then splices them.
type pieceStore struct {
	pool, interim *mem.Pool
	dataType      arrow.DataType

	mu     sync.Mutex
	copier builder
	pieces map[int]arrow.ArrayData
}

func newPieceStore(pool *mem.Pool, t arrow.DataType) *pieceStore {
	interim := pool.Child()
	return &pieceStore{pool: pool, interim: interim, dataType: t, pieces: map[int]arrow.ArrayData{}, copier: copying(nil, inArena(mem.NewArena(interim)).memory)}
}

func (s *pieceStore) Put(a *mem.Arena, first int, v Vector) {
	batch := ToArrow(a, v, s.dataType).Data()
	if batch.Len() == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.copier.scratch = a
	s.pieces[first] = s.copier.splice(whole(batch), s.dataType)
}

func (s *pieceStore) Vector(rows int) (_ Vector, err error) {
	defer s.interim.Close()
	if rows == 0 {
		return Nulls(0), nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("holding a column in memory: %w, or lower --memory so that it spills", err)
		}
	}()
	defer catchOverflow(&err)
	var pieces []arrow.ArrayData
	for _, first := range slices.Sorted(maps.Keys(s.pieces)) {
		pieces = append(pieces, s.pieces[first])
	}
	scratch, kept := mem.NewArena(s.interim), mem.NewArena(s.pool)
	b := copying(scratch, inArena(kept).memory)
	if s.dataType.ID() != arrow.DICTIONARY || shareDictionary(pieces) {
		return Array{Array: array.MakeFromData(b.splice(whole(pieces...), s.dataType))}, nil
	}
	entries, values := unify(scratch, whole(pieces...), s.dataType)
	if values = b.dictionary(b, values); !indexable(s.dataType, values.Len()) {
		// Each batch of the result will get a dictionary of its own.
		return Taken{Array{Array: array.MakeFromData(values)}, Selection{Rows: mem.Copy(kept, entries), Padded: true}}, nil
	}
	data := b.indexed(s.dataType, entries, values.Len())
	data.SetDictionary(values)
	return Array{Array: array.MakeFromData(data)}, nil
}
