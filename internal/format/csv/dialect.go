package csv

import (
	"bytes"
	"errors"
)

// A dialect is how a file separates and quotes its cells.
type dialect struct {
	delimiter byte
	spaced    bool // a space follows each delimiter
	noQuotes  bool
}

// A cell is the text of one cell. If it was quoted, its own quotes are still doubled.
type cell struct {
	text   []byte
	quoted bool
}

func (c cell) value() string {
	if c.quoted {
		return string(bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`)))
	}
	return string(c.text)
}

var (
	errUnclosedQuote = errors.New(`a quote opens a cell and is never closed: close it, double it (""), or pass --no-quotes`)
	errTextBehind    = errors.New(`a quoted cell has text behind its closing quote, so a quote is missing or should be doubled (""): mend it, or pass --no-quotes`)
)

func (d dialect) ends(b byte) bool { return b == d.delimiter || b == '\n' || b == '\r' }

// splitRow appends the cells of the row that starts at text[at], and returns
// where the next row starts, or with an error where the bad cell does.
func (d dialect) splitRow(cells []cell, text []byte, at int) (_ []cell, next int, err error) {
	for first := true; ; first = false {
		if d.spaced && !first && at < len(text) && text[at] == ' ' {
			at++
		}
		c, end, err := d.splitCell(text, at)
		if err != nil {
			return cells, at, err
		}
		cells, at = append(cells, c), end+1
		switch {
		case end == len(text):
			return cells, end, nil
		case text[end] == '\r' && at < len(text) && text[at] == '\n':
			return cells, at + 1, nil
		case text[end] != d.delimiter:
			return cells, at, nil
		}
	}
}

func (d dialect) splitCell(text []byte, start int) (c cell, end int, err error) {
	open := start
	for d.spaced && open < len(text) && text[open] == ' ' {
		open++
	}
	if d.noQuotes || open == len(text) || text[open] != '"' {
		end = d.cellEnd(text, start)
		return cell{text: text[start:end]}, end, nil
	}
	closing := closingQuote(text, open)
	if closing < 0 {
		return cell{}, 0, errUnclosedQuote
	}
	end = d.cellEnd(text, closing)
	switch {
	case len(bytes.TrimLeft(text[closing+1:end], " ")) == 0:
		return cell{text[open+1 : closing], true}, end, nil
	case d.cellEnd(text, open) == end:
		// As in `"Weird Al" Yankovic`: the cell ends here whether or not its quotes are characters.
		return cell{text: text[start:end]}, end, nil
	}
	return cell{}, 0, errTextBehind
}

func (d dialect) cellEnd(text []byte, at int) int {
	for at < len(text) && !d.ends(text[at]) {
		at++
	}
	return at
}

func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at += 2 {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// lineEnds counts the line ends in text: LF, CRLF or CR.
func lineEnds(text []byte) int64 {
	count := func(s string) int64 { return int64(bytes.Count(text, []byte(s))) }
	if returns := count("\r"); returns > 0 {
		return count("\n") + returns - count("\r\n")
	}
	return count("\n")
}

// filled returns the number of cells up to the last one that is not empty.
func filled(cells []cell) int {
	n := len(cells)
	for n > 0 && len(cells[n-1].text) == 0 {
		n--
	}
	return n
}
