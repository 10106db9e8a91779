package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/value"
)

// A sample is the first rows of a file, read in one dialect. It leaves out rows with nothing in them.
type sample struct {
	dialect
	rows       []sampleRow
	start, end int
	err        error // what stopped the reading at end
	header     int   // the index of the header among rows
	score      int   // how much the rows look like a table; 0 for a single column
}

type sampleRow struct {
	cells      []cell
	start, end int
}

// bestSample tries each delimiter and returns the sample that is most like a table.
func bestSample(head []byte, start int, whole bool, options format.ReadOptions, preferred byte) (sample, error) {
	delimiters := []byte{preferred}
	if options.Delimiter != 0 {
		delimiters[0] = options.Delimiter
	} else {
		delimiters = append(delimiters, slices.DeleteFunc([]byte(",;\t|"), func(b byte) bool { return b == preferred || bytes.IndexByte(head, b) < 0 })...)
	}
	samples := make([]sample, len(delimiters))
	for i, delimiter := range delimiters {
		spaced := bytes.Contains(head, []byte{delimiter, ' '})
		s := dialect{delimiter, spaced, options.NoQuotes}.sample(head, start, whole, options)
		if spaced && !s.isSpaced(head) {
			s = dialect{delimiter, false, options.NoQuotes}.sample(head, start, whole, options)
		}
		samples[i] = s
	}
	better := func(a, b sample) int { return cmp.Or(b.score-a.score, b.headerWidth()-a.headerWidth()) }
	slices.SortStableFunc(samples, better)
	best := samples[0]
	if len(samples) > 1 && best.score > 0 && better(best, samples[1]) == 0 && best.delimiter != '\t' {
		return best, fmt.Errorf("the cells could be separated by %q or by %q: say which with --delimiter", best.delimiter, samples[1].delimiter)
	}
	return best, nil
}

func (d dialect) sample(head []byte, start int, whole bool, options format.ReadOptions) sample {
	s := sample{dialect: d, start: start, end: start}
	for width := 0; s.end < len(head) && len(s.rows) < sampleRows; {
		cells, next, err := d.splitRow(make([]cell, 0, width), head, s.end)
		width = len(cells)
		if !whole && (next == len(head) || errors.Is(err, errUnclosedQuote)) {
			break
		}
		if s.err = err; err != nil {
			break
		}
		if filled(cells) > 0 && !isBlankLine(cells, 2) {
			s.rows = append(s.rows, sampleRow{cells, s.end, next})
		}
		s.end = next
	}
	if !options.NoHeader && options.Skip == nil {
		s.header = format.FindHeader(len(s.rows), func(row int) format.RowShape { return s.rows[row].shape() })
	}
	if s.score = s.rate(); s.score == 0 {
		s.header = 0
	}
	return s
}

func (r sampleRow) shape() format.RowShape {
	shape := format.RowShape{Cells: len(r.cells), Extent: filled(r.cells)}
	for _, c := range r.cells {
		if len(c.text) > 0 {
			_, verdict := value.ParseNumber(c.text)
			shape.Filled, shape.HasNumber = shape.Filled+1, shape.HasNumber || verdict == value.OK
		} else if shape.Filled == 0 {
			shape.Indent++
		}
	}
	return shape
}

// rate gives a row four points for the header's width and three for a plausible other one.
func (s sample) rate() (score int) {
	if len(s.rows) == 0 || len(s.rows[s.header].cells) < 2 {
		return 0
	}
	width, body := len(s.rows[s.header].cells), s.rows[s.header:]
	for _, row := range body {
		if len(row.cells) == width {
			score += 4
		} else if len(row.cells) > 1 && filled(row.cells) <= width {
			score += 3
		}
	}
	// A stray delimiter down a single column makes no table.
	if s.header > 0 && (len(body) < 2 || score <= 2*len(body)) {
		return 0
	}
	return score
}

func (s sample) headerWidth() int {
	if s.score == 0 {
		return 1
	}
	return len(s.rows[s.header].cells)
}

// widest returns the number of columns that hold something in some row.
func (s sample) widest() (width int) {
	for _, row := range s.rows {
		width = max(width, filled(row.cells))
	}
	return width
}

// isSpaced reports that a space follows every delimiter that has an unquoted cell behind it.
func (s sample) isSpaced(head []byte) (spaced bool) {
	if s.delimiter == '\t' || s.delimiter == ' ' || s.score == 0 {
		return false
	}
	state := atCellStart
	text := head[s.rows[s.header].start:s.end]
	for i, b := range text[:len(text)-1] {
		if state = s.step(state, b); state != inQuotes && b == s.delimiter && !s.ends(text[i+1]) && text[i+1] != '"' {
			if spaced = text[i+1] == ' '; !spaced {
				break
			}
		}
	}
	return spaced
}
