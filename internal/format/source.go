package format

import (
	"errors"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// Declared is what the user said about the cells of an input.
type Declared struct {
	// Types gives columns, by index, a type of the user's choosing.
	Types map[int]value.Spec
	// Nulls are texts that stand for a missing value in untyped columns.
	Nulls []string
}

type source struct {
	Reader
	Declared
	stored    []table.Field // the columns as the reader has them
	described table.Description
	surveyed  map[int]value.Fits
}

// NewSource returns the table that reader reads.
func NewSource(reader Reader, declared Declared) table.Source {
	s := &source{Reader: reader, Declared: declared, described: reader.Describe(), surveyed: map[int]value.Fits{}}
	s.stored = s.described.Schema.Fields
	fields := slices.Clone(s.stored)
	for column, spec := range declared.Types {
		field := &fields[column]
		field.Type, field.Typing, field.Nullable, field.FromText = spec.Type(), table.Typed, true, false
	}
	if s.described.Schema.Fields = fields; len(declared.Types) > 0 {
		s.described.Schema.Metadata, _ = table.Reshaped(s.described.Schema.Metadata, func(name string) bool {
			i := slices.IndexFunc(fields, func(field table.Field) bool { return field.Name == name })
			return i >= 0 && arrow.TypeEqual(fields[i].Type, s.stored[i].Type)
		}, true)
	}
	return s
}

func (s *source) Describe() table.Description { return s.described }

func (s *source) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	request := Request{BatchRows: scan.BatchRows, Again: scan.Again, KeepEmptyRows: scan.KeepEmptyRows}
	if scan.Prune != nil && arrow.TypeEqual(s.stored[scan.Prune.Column].Type, s.described.Schema.Fields[scan.Prune.Column].Type) {
		request.Prune = scan.Prune
	}
	for _, want := range scan.Wants {
		for _, column := range want.Columns {
			request.Columns = append(request.Columns, column.Index)
		}
		if request.Speller == nil {
			request.Speller = want.Speller
		}
	}
	slices.Sort(request.Columns)
	request.Columns = slices.Compact(request.Columns)
	return s.Read(run, request, func(w *flow.Worker, rows Rows) (err error) {
		a := w.Arena()
		defer w.Release(a)
		c := cells{source: s, rows: rows, arena: a, speller: request.Speller, decoded: make([]vector.Vector, len(s.stored))}
		vectors := make([]vector.Vector, len(scan.Wants))
		for i, want := range scan.Wants {
			if vectors[i], err = c.fulfil(want); err != nil {
				return err
			}
		}
		return consume(w, table.Batch{Rows: rows.Count, Vectors: vectors, More: rows.More, Locate: rows.Locate})
	})
}

func (s *source) Survey(run *flow.Run, columns []int) ([]value.Fits, error) {
	scan := table.Scan{Again: true}
	for _, column := range columns {
		if _, known := s.surveyed[column]; !known {
			s.surveyed[column] = value.FitsAll
			scan.Wants = append(scan.Wants, table.Values(column, s.stored[column]))
		}
	}
	if len(scan.Wants) > 0 {
		if err := s.survey(run, scan); err != nil && !errors.Is(err, flow.ErrEnough) {
			return nil, err
		}
	}
	fits := make([]value.Fits, len(columns))
	for i, column := range columns {
		fits[i] = s.surveyed[column]
	}
	return fits, nil
}

// survey narrows s.surveyed, and stops once every column is known to be text.
func (s *source) survey(run *flow.Run, scan table.Scan) error {
	var mu sync.Mutex
	narrow := func(column int, fits value.Fits) value.Fits {
		mu.Lock()
		defer mu.Unlock()
		s.surveyed[column] &= fits
		return s.surveyed[column]
	}
	return s.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		open := false
		for i, want := range scan.Wants {
			column := want.Columns[0].Index
			fits := narrow(column, value.FitsAll)
			if fits == 0 {
				continue
			}
			cells, err := vector.Force(a, batch.Vectors[i])
			if err != nil {
				return err
			}
			open = narrow(column, value.FitsOf(vector.ToText(a, cells), fits)) != 0 || open
		}
		if !open {
			return flow.ErrEnough
		}
		return nil
	})
}
