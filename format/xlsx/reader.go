package xlsx

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A reader holds a whole sheet, since the type of a column depends on every cell.
type reader struct {
	*sheet
	name      string
	schema    table.Schema
	fieldOf   []int // by column of the sheet
	firstRow  int   // the number of the row below the header
	emptyRows int64
	warnings  []string
	counted   *mem.Pool // nil if there is no limit to count against
}

func open(ctx context.Context, file *input.File, options format.ReadOptions) (format.Reader, error) {
	r := &reader{name: file.Name}
	formatted, err := r.load(ctx, file, options.Sheet)
	if err != nil {
		return nil, err
	}
	header := r.findTable(formatted, options)
	if len(header) == 0 && len(r.rows) == 0 {
		return nil, fmt.Errorf("the sheet of %s %w: choose another with --sheet", r.name, input.ErrEmpty)
	}
	r.noteGaps(failed, "holds an error, such as #N/A, which is read as missing")
	r.noteGaps(uncomputed, "holds a formula with no stored result, which is read as missing: save the workbook in a spreadsheet program to compute it")
	if err := r.describe(header, options); err != nil {
		return nil, err
	}
	if file.Pool != nil {
		r.counted = file.Pool.Child()
		r.counted.Count(r.heldBytes())
	}
	return r, nil
}

// Close stops counting the sheet against the memory limit.
func (r *reader) Close() error {
	if r.counted != nil {
		r.counted.Close()
	}
	return nil
}

func (r *reader) load(ctx context.Context, file *input.File, sheet string) (formatted area, err error) {
	bytes, err := file.Random()
	if err != nil {
		return area{}, err
	}
	defer func() {
		if err != nil {
			err = input.Describe(r.name, err)
		}
	}()
	book, err := openWorkbook(ctx, bytes)
	if err != nil {
		return area{}, err
	}
	entry, err := book.choose(sheet)
	if err != nil {
		return area{}, err
	}
	if sheet != "" {
		r.name += "[" + entry.name + "]" // two sheets of one workbook are often joined
	} else if len(book.sheets) > 1 {
		r.warnings = append(r.warnings, fmt.Sprintf("%s: read sheet %q; --sheet chooses among %s", r.name, entry.name, book.sheetNames()))
	}
	if r.sheet, err = book.readSheet(entry, file.Memory); err != nil {
		return area{}, err
	}
	return book.tableOf(entry)
}

// noteGaps makes the cells of a kind missing, with a warning.
func (r *reader) noteGaps(kind kinds, what string) {
	count, first := 0, ""
	for _, row := range r.rows {
		for i := row.start; i < row.end; i++ {
			if c := &r.cells[i]; c.kind == kind {
				if c.text, count = kernel.Missing, count+1; count == 1 {
					first = reference(int(c.column), row.number)
				}
			}
		}
	}
	if count > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("%s: cell %s %s (such cells in all: %d)", r.name, first, what, count))
	}
}

// describe makes a column of each one in the sheet that has a name or a value.
func (r *reader) describe(header []cell, options format.ReadOptions) error {
	found, names := make([]kinds, maxColumns), map[int]string{}
	for _, c := range header {
		names[int(c.column)] = string(c.text.In(r.data))
	}
	for _, row := range r.rows {
		for _, c := range r.cellsOf(row) {
			found[c.column] |= c.kind
		}
	}
	r.fieldOf, r.schema.Nameless = make([]int, maxColumns), options.NoHeader && len(options.Names) == 0
	for column, kind := range found {
		name, named := names[column]
		if !named && kind == 0 {
			continue
		}
		if r.fieldOf[column] = len(r.schema.Fields); name == "" {
			name = table.MadeUpName(r.fieldOf[column])
		}
		r.schema.Fields = append(r.schema.Fields, fieldFor(name, kind&^(failed|uncomputed)))
	}
	if options.NoHeader && len(options.Names) > 0 {
		if len(options.Names) != len(r.schema.Fields) {
			return fault.Request("%s has %d columns with something in them, but --names gives %d", r.name, len(r.schema.Fields), len(options.Names))
		}
		for i, name := range options.Names {
			r.schema.Fields[i].Name = name
		}
	}
	return nil
}

// fieldFor gives a column the type of its cells. A mixture is text.
func fieldFor(name string, found kinds) table.Field {
	field := table.TextField(name, table.Untyped)
	for _, choice := range []struct {
		holds kinds
		t     arrow.DataType
	}{
		{0, arrow.Null},
		{integer | longInteger, arrow.PrimitiveTypes.Int64},
		{integer | double, arrow.PrimitiveTypes.Float64},
		{boolean, arrow.FixedWidthTypes.Boolean},
		{date, arrow.FixedWidthTypes.Date32},
		{date | timestamp, &arrow.TimestampType{Unit: arrow.Microsecond}},
		{clock, arrow.FixedWidthTypes.Time32ms},
		{duration, arrow.FixedWidthTypes.Duration_ms},
	} {
		if found&^choice.holds == 0 {
			field.Type, field.Typing, field.FromText = choice.t, table.Typed, true
			break
		}
	}
	return field
}

// rowsToRead counts the empty rows within the table, or makes rows of them.
func (r *reader) rowsToRead(keepEmpty bool) []row {
	if r.emptyRows = 0; len(r.rows) == 0 {
		return nil
	}
	span := r.rows[len(r.rows)-1].number + 1 - r.firstRow
	if !keepEmpty {
		r.emptyRows = int64(span - len(r.rows))
		return r.rows
	}
	all := make([]row, span)
	for i := range all {
		all[i].number = r.firstRow + i
	}
	for _, filled := range r.rows {
		all[filled.number-r.firstRow] = filled
	}
	return all
}

func (r *reader) Describe() table.Description {
	return table.Description{Name: r.name, Schema: r.schema, Bytes: r.size(len(r.rows))}
}

// size estimates the bytes of some rows.
func (r *reader) size(rows int) int64 {
	return int64(len(r.data)+len(r.cells)) * int64(rows) / int64(max(1, len(r.rows)))
}

func (r *reader) Notes() format.Notes {
	return format.Notes{Warnings: slices.Clone(r.warnings), EmptyRows: r.emptyRows}
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	const usualRows, maxBatchCells = 4096, 4 << 20
	step := min(max(request.BatchRows, usualRows), maxBatchCells/max(1, len(request.Columns)))
	all := r.rowsToRead(request.KeepEmptyRows)
	return run.Ranges(len(all), run.BatchRows(step), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		run.Advance(r.size(to - from))
		texts := r.gather(a, all[from:to], request.Columns)
		rows := format.Rows{
			Count:  to - from,
			Column: func(index int) (vector.Vector, error) { return r.typed(a, texts[index], r.schema.Fields[index]), nil },
			Locate: func(row int) table.Place { return table.Place{Name: r.name, Line: int64(all[from+row].number)} },
		}
		if speller := request.Speller; speller != nil && speller.Verbatim() {
			// As text, the 21 in a column of doubles does not become 21.0.
			rows.Spelled = func(first, last int) vector.Vector {
				return vector.Defer(a, texts[first:last+1], func(a *mem.Arena, texts []vector.Vector) (vector.Vector, error) {
					return speller.Spell(a, slices.Repeat([]table.Field{table.TextField("", table.Untyped)}, len(texts)), texts)
				})
			}
		}
		return consume(w, rows)
	})
}

// gather returns the text of the wanted columns, by column.
func (r *reader) gather(a *mem.Arena, rows []row, wanted []int) []vector.Vector {
	spans, texts := make([][]kernel.Span, len(r.schema.Fields)), make([]vector.Vector, len(r.schema.Fields))
	for _, field := range wanted {
		spans[field] = mem.Zeroed[kernel.Span](a, len(rows))
		texts[field] = vector.Text{Data: r.data, Spans: spans[field]}
	}
	for i, row := range rows {
		for _, c := range r.cellsOf(row) {
			if column := spans[r.fieldOf[c.column]]; column != nil {
				column[i] = c.text
			}
		}
	}
	return texts
}

func (r *reader) typed(a *mem.Arena, cells vector.Vector, field table.Field) vector.Vector {
	switch field.Type.ID() {
	case arrow.STRING:
		return cells
	case arrow.NULL:
		return vector.Nulls(cells.Len())
	}
	return vector.Defer(a, []vector.Vector{cells}, func(a *mem.Arena, cells []vector.Vector) (vector.Vector, error) {
		values, verdicts := value.Cast{From: arrow.BinaryTypes.String, To: field.Type}.Apply(a, cells[0])
		if row := slices.IndexFunc(verdicts, func(v value.Verdict) bool { return v != value.OK }); row >= 0 {
			return nil, fmt.Errorf("%s, column %q: %q is out of range as %s", r.name, field.Name, vector.ToText(a, cells[0]).At(row), value.Describe(field.Type))
		}
		return values, nil
	})
}
