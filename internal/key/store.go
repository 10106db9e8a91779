package key

import (
	"sync"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Store collects the keys of many batches.
type Store struct {
	pool  *mem.Pool
	state *mem.Region[equality.State]

	mu       sync.Mutex
	columns  []storedColumn
	anyState bool
}

type storedColumn struct {
	words            *mem.Region[uint64]
	data             *mem.Region[byte]
	isText, hasSpans bool
}

// NewStore returns a store whose keys last as long as pool.
func NewStore(pool *mem.Pool) *Store {
	return &Store{pool: pool, state: mem.NewRegion[equality.State](pool)}
}

// Put copies keys to the rows from first on. Workers call it concurrently.
func (s *Store) Put(a *mem.Arena, first int, keys Keys) {
	keys = keys.Flat(a)
	s.note(keys)
	if keys.State != nil {
		s.state.Fill(first, keys.Rows, func(state []equality.State) { copy(state, keys.State) })
	}
	for i, column := range keys.Columns {
		s.columns[i].words.Fill(first, keys.Rows, func(words []uint64) {
			if copy(words, column.Words); column.hasSpans {
				moveSpans(a, words, column.data, s.columns[i].data)
			}
		})
	}
}

func (s *Store) note(keys Keys) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.anyState = s.anyState || keys.State != nil
	if s.columns == nil {
		for _, column := range keys.Columns {
			s.columns = append(s.columns, storedColumn{words: mem.NewRegion[uint64](s.pool), data: mem.NewRegion[byte](s.pool), isText: column.isText})
		}
	}
	for i, column := range keys.Columns {
		s.columns[i].hasSpans = s.columns[i].hasSpans || column.hasSpans
	}
}

// moveSpans copies the long keys among words from one place to another.
func moveSpans(a *mem.Arena, words []uint64, from []byte, to *mem.Region[byte]) {
	moved := mem.Make[kernel.Span](a, len(words))
	vector.AppendText(a, to, longTexts(a, words, from), moved)
	pointAt(words, moved)
}

// Keys returns all the keys once every batch is in.
func (s *Store) Keys(rows int) Keys {
	keys := Keys{Rows: rows}
	for _, c := range s.columns {
		keys.Columns = append(keys.Columns, Column{c.words.First(rows), c.data.Appended(), c.isText, c.hasSpans})
	}
	if s.anyState {
		keys.State = s.state.First(rows)
	}
	return keys
}
