package table

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A Source is a table that can be scanned: an input, or the result of a join.
type Source interface {
	Describe() Description
	// Survey reads the given Inferred columns and returns the types that each one fits.
	Survey(run *flow.Run, columns []int) ([]value.Fits, error)
	// Scan calls consume with every batch, from several workers at once.
	Scan(run *flow.Run, scan Scan, consume Consumer) error
	// Notes returns what the last scan had to put up with.
	Notes() Notes
}

// Notes are the oddities of an input that did not stop it being read.
type Notes struct {
	Warnings []string
	// EmptyRows counts the rows of empty cells that were skipped.
	EmptyRows int64
}

// A Description is what is known of a table before it is read.
type Description struct {
	// Name is what messages call the table.
	Name   string
	Schema Schema
	// Bytes estimates the table's size once decoded, or is UnknownSize.
	Bytes int64
}

// UnknownSize is the size of a pipe.
const UnknownSize = -1

// A Scan says what to read.
type Scan struct {
	Wants []Want
	// BatchRows is the batch size that the consumer works best with, or 0 for
	// one that suits the cache. It is advice.
	BatchRows int
	// Prune, if set, lets a source skip parts of itself. It is advice.
	Prune *Prune
	// Again says that another scan will follow, so a pipe has to be kept.
	Again bool
	// KeepEmptyRows keeps the rows of empty cells that a reader would skip.
	KeepEmptyRows bool
	// Framing, if set, lets a source write a row that is too large for memory in pieces.
	Framing *Framing
}

// A Framing is offered with a single want, whose Speller writes a list as its
// items with Separator between them, and one closing byte.
type Framing struct {
	// Of is the source that the offer is made to. Those that it scans in turn must ignore it.
	Of Source
	// Open and Close go round each spelled row.
	Open, Close []byte
	// Consume takes the place of the scan's consumer for cells that are any stretches of the finished text.
	Consume Consumer
}

// A Prune describes the rows that a scan has no use for.
type Prune struct {
	Column int
	// Useless is given the least and the greatest value of the column in some
	// part, as an array of two, and reports that no row of the part is needed.
	Useless func(bounds arrow.Array) bool
	// Skipped is told of each part left out, and how many of its rows have no value in the column.
	Skipped func(rows, missing int64)
}

// A Batch is some rows of a table. It is valid until its consumer returns.
type Batch struct {
	// Rows may be zero.
	Rows int
	// Vectors has one entry for each want. They may be deferred.
	Vectors []vector.Vector
	// More says that the worker's task has further batches, so a consumer that took its turn keeps it.
	More bool
	// Locate says where a row came from.
	Locate func(row int) Place
}

// A Consumer takes batches. The order of the rows is the order of the workers' turns.
type Consumer func(w *flow.Worker, batch Batch) error

// A Place is where a row stands in an input.
type Place struct {
	Name string
	// Line counts from 1: lines in a text file, rows in any other table.
	Line   int64
	IsLine bool
}

func (p Place) String() string {
	if p.IsLine {
		return fmt.Sprintf("%s, line %d", p.Name, p.Line)
	}
	return fmt.Sprintf("%s, row %d", p.Name, p.Line)
}
