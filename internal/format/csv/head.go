package csv

import (
	"github.com/tenon/tenon/internal/format"
)

// A Head is what the top of a file says about the rest, for an engine that splits the rows itself.
type Head struct {
	Delimiter byte
	// Spaced says that a space follows each delimiter.
	Spaced, NoQuotes bool
	// Lines counts those above the first row.
	Lines int64
}

// HeadOf takes a reader that CSV or TSV opened.
func HeadOf(opened format.Reader) Head {
	r := opened.(*reader)
	return Head{r.delimiter, r.spaced, r.noQuotes, r.firstLine - 1}
}
