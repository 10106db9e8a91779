package geopackage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const (
	batchRows  = 2048
	batchBytes = 4 << 20
)

// A cursor steps through a layer. One worker fetches a batch while the others consume theirs.
type cursor struct {
	*reader
	statement *sqlite3.Stmt
	wanted    []int
	rows      int64
	isDone    bool
	arenas    sync.Pool
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) (err error) {
	var names []string
	for _, column := range request.Columns {
		names = append(names, "layer."+identifier(r.stored[column]))
	}
	sql := "SELECT " + strings.Join(append(names, "0"), ", ") + " FROM " + identifier(r.layer) + " AS layer"
	if r.key != "" {
		// Otherwise the rows would come in the order of any index that has the wanted columns.
		sql += " ORDER BY layer." + identifier(r.key)
	}
	c := &cursor{reader: r, wanted: request.Columns}
	if c.statement, _, err = r.Prepare(sql); err != nil {
		return input.Describe(r.described.Name, err)
	}
	defer c.statement.Close()
	return run.Each(func() (flow.Task, error) {
		if c.isDone {
			return nil, nil
		}
		a, ok := c.arenas.Get().(*mem.Arena)
		if !ok {
			a = mem.NewArena(run.Pool)
		}
		rows, err := c.fetch(run, a)
		return func(w *flow.Worker) error {
			defer c.arenas.Put(a)
			defer a.Reset()
			return consume(w, rows)
		}, err
	})
}

func (c *cursor) fetch(run *flow.Run, a *mem.Arena) (format.Rows, error) {
	most, first, bytes := run.BatchRows(batchRows), c.rows, 0
	locate := func(row int) table.Place { return table.Place{Name: c.described.Name, Line: first + int64(row) + 1} }
	builders := make([]builder, len(c.wanted))
	for i, column := range c.wanted {
		builders[i] = newBuilder(a, c.described.Schema.Fields[column], most)
	}
	count := 0
	for ; count < most && bytes < batchBytes; count++ {
		if c.isDone = !c.statement.Step(); c.isDone {
			break
		}
		bytes = 0
		for i := range builders {
			if err := builders[i].add(c.statement, i, count); err != nil {
				return format.Rows{}, fmt.Errorf("%s, column %q: %w", locate(count), builders[i].Name, err)
			}
			bytes += len(builders[i].text.Data)
		}
	}
	if err := c.statement.Err(); err != nil {
		return format.Rows{}, cmp.Or(context.Cause(run.Context), input.Describe(c.described.Name, err))
	}
	c.rows += int64(count)
	run.Advance(int64(bytes + 8*count*len(builders)))
	column := func(index int) (vector.Vector, error) {
		b := &builders[slices.Index(c.wanted, index)]
		v, err := b.vector(a, count)
		if bad, ok := errors.AsType[*value.CellError](err); ok {
			err = fmt.Errorf("%s, column %q: %w", locate(bad.Row), b.Name, err)
		}
		return v, err
	}
	return format.Rows{Count: count, Column: column, Locate: locate}, nil
}

// A builder collects a column in the one of text, integers and floats that suits its type.
type builder struct {
	table.Field
	family   value.Kind
	text     vector.TextBuilder
	integers []int64
	floats   []float64
	validity []byte
}

func newBuilder(a *mem.Arena, field table.Field, rows int) builder {
	b := builder{Field: field, family: value.Family(field.Type), validity: mem.Zeroed[byte](a, (rows+7)/8)}
	switch {
	case b.family == value.Text || b.family == value.Binary:
		b.text = vector.NewTextBuilder(a, rows)
	case arrow.IsFloating(field.Type.ID()):
		b.floats = mem.Zeroed[float64](a, rows)
	default:
		b.integers = mem.Zeroed[int64](a, rows)
	}
	return b
}

// add refuses a value of another type than its column's, which SQLite allows and would convert with loss.
func (b *builder) add(s *sqlite3.Stmt, column, row int) (err error) {
	stored := s.ColumnType(column)
	switch isText := b.integers == nil && b.floats == nil; {
	case stored == sqlite3.NULL && isText:
		b.text.EndMissing()
		return nil
	case stored == sqlite3.NULL:
		return nil
	case isText && stored == sqlite3.FLOAT:
		b.text.Add(strconv.AppendFloat(nil, s.ColumnFloat(column), 'g', -1, 64))
	case isText:
		return b.addBytes(s.ColumnRawBlob(column))
	case b.floats != nil && stored == sqlite3.FLOAT:
		b.floats[row] = s.ColumnFloat(column)
	case b.integers != nil && stored == sqlite3.INTEGER:
		b.integers[row] = s.ColumnInt64(column)
	default:
		return fmt.Errorf("%.60q is not of the column's type, %s", s.ColumnText(column), metadata(b.Field, declaredKey))
	}
	b.validity[row/8] |= 1 << (row % 8)
	return nil
}

func (b *builder) addBytes(cell []byte) (err error) {
	if b.Role == table.Geometry {
		cell, err = wkbOf(cell)
	} else if b.family == value.Text && !utf8.Valid(cell) {
		err = fmt.Errorf("%.60q is not UTF-8", cell)
	}
	b.text.Add(cell)
	return err
}

func (b *builder) vector(a *mem.Arena, rows int) (vector.Vector, error) {
	switch {
	case b.floats != nil:
		return vector.Fixed(b.Type, b.floats[:rows], b.validity), nil
	case b.family == value.Boolean:
		bits := vector.Bitmap(a, rows, func(row int) bool { return b.integers[row] != 0 })
		return vector.Array{Array: array.NewBoolean(rows, memory.NewBufferBytes(bits), memory.NewBufferBytes(b.validity), array.UnknownNullCount)}, nil
	case b.integers != nil:
		return value.Convert(a, vector.Fixed(arrow.PrimitiveTypes.Int64, b.integers[:rows], b.validity), arrow.PrimitiveTypes.Int64, b.Type)
	}
	return b.text.Text, nil
}
