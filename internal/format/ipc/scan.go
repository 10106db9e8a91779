package ipc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/records"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A scan cuts each batch into pieces, one to a task. The tasks of a batch share the work of decoding its columns.
type scan struct {
	*reader
	run      *flow.Run
	pool     *mem.Pool
	messages *messages
	request  format.Request
	consume  func(*flow.Worker, format.Rows) error

	needed       map[int64]*field
	dictionaries map[int64]arrow.ArrayData // replaced, never changed, since batches keep it
	current      *batch
	at           int // the next row of current
	step         int
	schemas      int

	mu    sync.Mutex
	spare []*mem.Arena
}

type batch struct {
	rows   int
	before int64
	// loaders has a function for each wanted column, which decodes it the first time.
	loaders []func() (arrow.ArrayData, error)
	started atomic.Int64
	unread  atomic.Int64
	arenas  []*mem.Arena // under the scan's mu
}

func newScan(r *reader, run *flow.Run, m *messages, request format.Request, consume func(*flow.Worker, format.Rows) error) *scan {
	s := &scan{
		reader: r, run: run, pool: run.Pool.Child(), messages: m, request: request, consume: consume,
		needed: map[int64]*field{}, dictionaries: map[int64]arrow.ArrayData{}, current: new(batch),
	}
	for _, column := range s.request.Columns {
		r.fields[column].dictionaries(s.needed)
	}
	return s
}

func (s *scan) next() (flow.Task, error) {
	for ended := false; s.at == s.current.rows; {
		err := decoding(s.file.Name, func() (err error) {
			ended, err = s.advance()
			return err
		})
		if err = cmp.Or(s.run.Context.Err(), err); err != nil || ended {
			return nil, err
		}
	}
	b, from := s.current, s.at
	s.at += records.PieceRows(b.rows-from, s.step)
	to := s.at
	return func(w *flow.Worker) error { return s.deliver(w, b, from, to) }, nil
}

func (s *scan) advance() (ended bool, err error) {
	m, err := s.messages.next()
	if m == nil || err != nil {
		return true, err
	}
	s.run.Advance(m.body.Size())
	switch m.byte(messageKind) {
	case kindBatch:
		return false, s.startBatch(m)
	case kindDictionary:
		return false, s.readDictionary(m)
	case kindSchema:
		if s.schemas++; s.schemas == 1 && !s.isFile {
			return false, nil
		}
	}
	return false, errors.New("it holds a message that is neither a batch nor a dictionary")
}

func (s *scan) startBatch(m *message) error {
	rows, c, err := openBatch(m, m.table(messageHeader), s.dictionaries)
	if err != nil {
		return err
	}
	b := &batch{rows: rows, before: s.current.before + int64(s.current.rows)}
	b.unread.Store(int64(rows))
	for i, f := range s.fields {
		if len(b.loaders) < len(s.request.Columns) && s.request.Columns[len(b.loaders)] == i {
			b.loaders = append(b.loaders, s.loader(b, c, i))
		}
		if c.skip(f) != int64(rows) {
			return errors.New("the columns of a batch differ in length")
		}
	}
	s.current, s.at = b, 0
	s.step = records.Step(s.run, s.request, s.Describe().Bytes, m.body.Size()/int64(max(rows, 1)))
	return nil
}

func (s *scan) loader(b *batch, c cursor, column int) func() (arrow.ArrayData, error) {
	return sync.OnceValues(func() (data arrow.ArrayData, err error) {
		err = decoding(s.file.Name, func() error {
			if data, err = c.column(s.arena(b), s.fields[column]); err != nil {
				return fmt.Errorf("column %q: %w", s.schema.Field(column).Name, err)
			}
			return nil
		})
		return data, err
	})
}

func (s *scan) readDictionary(m *message) error {
	header := m.table(messageHeader)
	id := header.int64(dictionaryID)
	f, ok := s.needed[id]
	if !ok {
		return nil
	}
	_, c, err := openBatch(m, header.table(dictionaryBatch), s.dictionaries)
	if err != nil {
		return err
	}
	var holder batch
	defer s.release(&holder)
	a := s.arena(&holder)
	values, err := c.column(a, f)
	if err != nil {
		return err
	}
	parts := []arrow.ArrayData{values}
	if earlier, ok := s.dictionaries[id]; ok && header.byte(dictionaryIsDelta) != 0 {
		parts = []arrow.ArrayData{earlier, values}
	}
	s.dictionaries = maps.Clone(s.dictionaries)
	s.dictionaries[id], err = vector.Concatenate(a, parts...)
	return err
}

func (s *scan) deliver(w *flow.Worker, b *batch, from, to int) (err error) {
	for i := b.started.Add(1) - 1; i < int64(len(b.loaders)); i = b.started.Add(1) - 1 {
		if _, err := b.loaders[i](); err != nil {
			return err
		}
	}
	columns := make([]arrow.ArrayData, len(s.fields))
	for i, column := range s.request.Columns {
		if columns[column], err = b.loaders[i](); err != nil {
			return err
		}
	}
	err = s.consume(w, format.Rows{
		Count: to - from,
		Column: func(i int) (vector.Vector, error) {
			return vector.Array{Array: array.MakeFromData(array.NewSliceData(columns[i], int64(from), int64(to)))}, nil
		},
		Locate: func(row int) table.Place { return table.Place{Name: s.file.Name, Line: b.before + int64(from+row) + 1} },
	})
	if b.unread.Add(int64(from-to)) == 0 {
		s.release(b)
	}
	return err
}

// arena lends b an arena until it is released.
func (s *scan) arena(b *batch) (a *mem.Arena) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spare) == 0 {
		a = mem.NewArena(s.pool)
	} else {
		a, s.spare = s.spare[0], s.spare[1:]
	}
	b.arenas = append(b.arenas, a)
	return a
}

func (s *scan) release(b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range b.arenas {
		a.Reset()
	}
	s.spare = append(s.spare, b.arenas...)
}
