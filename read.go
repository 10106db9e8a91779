package tenon

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// Open returns the table in a file. Its format comes from its first bytes or
// its extension, and is CSV if neither says.
func Open(path string, options ...ReadOption) *Table {
	return newInput(options, func(s *session, settings readSettings) (table.Source, error) {
		if s.cluster != nil {
			return s.openRemote(path, settings)
		}
		in, err := s.formats.OpenPath(s.run, path, settings.Options)
		if err != nil {
			return nil, err
		}
		return s.adopt(in, settings)
	})
}

// Read returns the table that r holds, which messages call name. As with
// [Open], an extension on the name can give the format. Unless r is also an
// [io.ReaderAt] and [io.Seeker], the table's rows can be read only once.
func Read(name string, r io.Reader, options ...ReadOption) *Table {
	once := &replayable{reader: r}
	return newInput(options, func(s *session, settings readSettings) (table.Source, error) {
		if s.cluster != nil {
			return nil, fault.Request("%s is on this machine, and a cluster reads only its own paths", name)
		}
		from := r
		if input.IsRandom(r) {
			once.mu.Lock()
			defer once.mu.Unlock()
		} else if stream, err := once.take(s, name); err == nil {
			from = stream
		} else {
			return nil, err
		}
		file := input.FromReader(s.run.Context, name, from, s.run.TempDir)
		file.Threads, file.Memory, file.Pool = s.run.Threads, s.run.Memory, s.run.Pool
		in, err := s.formats.Open(s.run.Context, file, settings.Options)
		if err != nil {
			return nil, err
		}
		return s.adopt(in, settings)
	})
}

// A replayable is a stream that puts back what was read only to learn its columns.
type replayable struct {
	mu     sync.Mutex
	reader io.Reader // nil while in use, and once its rows are read
}

func (p *replayable) take(s *session, name string) (io.Reader, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	reader := p.reader
	if p.reader = nil; reader == nil {
		return nil, fault.Request("%s can be read only once: save it to a file to use it twice", name)
	}
	if !s.onlyDescribes {
		return reader, nil
	}
	var head bytes.Buffer
	s.onClose(func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if s.run.Context.Err() == nil {
			p.reader = io.MultiReader(&head, reader)
		}
		return nil
	})
	return io.TeeReader(reader, &head), nil
}

func newInput(options []ReadOption, open func(*session, readSettings) (table.Source, error)) *Table {
	settings := settingsOf(options)
	return &Table{func(s *session) (table.Source, error) {
		if settings.err != nil {
			return nil, settings.err
		}
		return open(s, settings)
	}}
}

// adopt is declare for an input that is to be closed.
func (s *session) adopt(in catalog.Input, settings readSettings) (table.Source, error) {
	s.onClose(in.Close)
	return s.declare(in, settings)
}

func (s *session) declare(reader format.Reader, settings readSettings) (table.Source, error) {
	declared, err := s.declared(reader.Describe(), settings)
	if err != nil {
		return nil, err
	}
	source := format.NewSource(reader, declared)
	s.inputs = append(s.inputs, source)
	return source, nil
}

// declared finds the columns that the user gave types to.
func (s *session) declared(input table.Description, settings readSettings) (format.Declared, error) {
	declared := format.Declared{Types: map[int]value.Spec{}, Nulls: slices.Clone(settings.nulls)}
	scope := columns.ScopeOf(input, false)
	for _, choose := range settings.types {
		types, err := choose(scope)
		if err != nil {
			return declared, err
		}
		for index, name := range types {
			spec, err := value.ParseSpec(name)
			if err != nil {
				return declared, fault.Request("%w", err)
			}
			if s.zone != nil {
				spec = spec.In(s.zone)
			}
			declared.Types[index] = spec
		}
	}
	return declared, nil
}
