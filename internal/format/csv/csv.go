// Package csv reads and writes delimited text.
//
// The reader never parses a cell that is only passed through:
//
//  1. Workers read chunks of the file and classify their bytes in parallel.
//  2. Each hands the unfinished row at its chunk's end, and whether that is
//     inside quotes, to the next (cut.go). Only this step is serial.
//  3. A chunk's rows are brought into the form the writer would give them:
//     usually they have it already, or a vector pass drops needless quotes and
//     carriage returns (block.go). Anything odd goes cell by cell (tidy.go).
//  4. Any run of columns is then a span of the chunk, ready to be copied out.
package csv

import (
	"cmp"
	"context"
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// CSV and TSV read any delimiter. They differ in the one they write, and prefer when in doubt.
var (
	CSV = delimited("csv", ',', ".csv", ".txt", ".dat")
	TSV = delimited("tsv", '\t', ".tsv", ".tab")
)

// Limits, far above real use, that stop a broken file from filling memory.
const (
	maxRowBytes = 100 << 20
	maxColumns  = 100_000
)

func delimited(name string, delimiter byte, extensions ...string) format.Format {
	return format.Format{
		Name:       name,
		Extensions: extensions,
		IsText:     true,
		Open: func(_ context.Context, file *input.File, options format.ReadOptions) (format.Reader, error) {
			layout, err := survey(file, options, delimiter)
			return &reader{file: file, layout: layout}, err
		},
		Write: func(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
			return write(run, out, source, speller{cmp.Or(options.Delimiter, delimiter)})
		},
	}
}
