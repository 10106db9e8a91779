// Package format says what a file format must provide, and turns a format's
// Reader into a table.Source. The formats themselves are in the packages below it.
package format

import (
	"context"
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A Format reads and writes one kind of file.
type Format struct {
	// Name is what --from and --to take.
	Name string
	// Extensions are in lower case, with the dot.
	Extensions []string
	// Claims, if set, recognises the format by a file's first bytes, whatever its name.
	Claims func(head []byte) bool
	// IsText says that a file is decoded to UTF-8 before Open sees it.
	IsText bool
	// HasGeometry says that Write takes columns of geometry. Any other format gets them as WKT.
	HasGeometry bool
	// HasLayers says that a file may hold several tables.
	HasLayers bool
	// Open reads as much of a file as it takes to describe it.
	Open func(ctx context.Context, file *input.File, options ReadOptions) (Reader, error)
	// Write scans source and writes it to out.
	Write func(run *flow.Run, out io.Writer, source table.Source, options WriteOptions) error
}

// ReadOptions are what the user said about an input. The zero value lets the format decide.
type ReadOptions struct {
	Delimiter byte
	// NoQuotes makes the quote an ordinary character.
	NoQuotes bool
	// Skip, if set, is the number of lines above the header.
	Skip     *int
	NoHeader bool
	// Names names the columns of a table with NoHeader.
	Names        []string
	Sheet, Layer string
	// Encoding is the name of the text's encoding, or empty.
	Encoding string
	// CRS, if it is known, replaces the coordinate system of the geometry.
	CRS geo.CRS
}

// WriteOptions are what the user said about the output, and where it goes.
type WriteOptions struct {
	Delimiter byte
	Sheet     string
	// Path and Files are set if the output has a name.
	Path  string
	Files Files
	// Warn adds a warning to the report, once. Workers call it concurrently.
	Warn func(warning string)
}

// Files changes the files beside an output at the moment that it appears, or not at all.
type Files interface {
	Create(path string) (io.Writer, error)
	// Remove deletes a file, if there is one.
	Remove(path string)
}

// A Reader is an opened table in some format. One that is an io.Closer is closed with its file.
type Reader interface {
	Describe() table.Description
	// Read calls consume with every stretch of rows, from the tasks of run.Each.
	Read(run *flow.Run, request Request, consume func(w *flow.Worker, rows Rows) error) error
	// Notes returns what the last Read had to put up with.
	Notes() Notes
}

// A Request tells a Reader what will be asked of its Rows.
type Request struct {
	// Columns are the only ones that will be asked for, in increasing order.
	Columns []int
	// Speller, if set, is what Rows.Spelled will be called for.
	Speller table.Speller
	// The rest are those of table.Scan.
	BatchRows     int
	Prune         *table.Prune
	Again         bool
	KeepEmptyRows bool
}

// Rows is a stretch of a table, valid until its consumer returns.
type Rows struct {
	Count int
	// More says that the task will deliver further Rows.
	More bool
	// Column returns one column. It is called at most once for each.
	Column func(index int) (vector.Vector, error)
	// Spelled, if set, returns the columns from first to last as the request's
	// Speller would write them, because the file has them that way already.
	Spelled func(first, last int) vector.Vector
	// Written, if set, returns nil or a column in a form that only the request's Speller understands.
	Written func(index int) vector.Vector
	Locate  func(row int) table.Place
}

// Notes are the oddities of an input that did not stop it being read.
type Notes = table.Notes
