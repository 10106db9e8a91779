package csv

import (
	"fmt"

	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// oddities counts what tidy put up with.
type oddities struct {
	emptyRows, shortRows int64
	firstShortLine       int64
}

func (o *oddities) add(other oddities) {
	if other.shortRows > 0 && (o.shortRows == 0 || other.firstShortLine < o.firstShortLine) {
		o.firstShortLine = other.firstShortLine
	}
	o.emptyRows += other.emptyRows
	o.shortRows += other.shortRows
}

// tidy makes a block, with target as its delimiter, of any rows at all, cell by cell.
func (l *layout) tidy(a *mem.Arena, text []byte, line int64, target byte) (b block, odd oddities, err error) {
	b = block{width: len(l.names), delimiter: target, hasQuotes: true}
	b.text = mem.Make[byte](a, len(text)+len(text)/8)[:0]
	b.bounds = mem.Make[uint32](a, len(text)/4+1)[:1]
	b.bounds[0] = ^uint32(0)
	b.lines = mem.Make[int64](a, len(text)/32)[:0]
	special := newSpecials(target)
	var cells []cell
	var next int
	for at := 0; at < len(text); at, line = next, line+rowLines(cells) {
		if cells, next, err = l.splitRow(cells[:0], text, at); err != nil {
			return b, odd, l.errorAt(line+lineEnds(text[at:next]), err)
		}
		switch used := filled(cells); {
		case used > b.width:
			return b, odd, l.errorAt(line, l.extraValues(cells[:used]))
		case isBlankLine(cells, b.width):
			continue
		case used == 0 && !l.keepEmptyRows:
			odd.emptyRows++
			continue
		case len(cells) < b.width:
			odd.add(oddities{shortRows: 1, firstShortLine: line})
		}
		b.text = mem.Extend(a, b.text, 2*(next-at)+3*b.width)
		b.bounds = mem.Extend(a, b.bounds, b.width)
		b.lines = append(mem.Extend(a, b.lines, 1), line)
		b.appendRow(cells, special, target)
	}
	return b, odd, nil
}

// isBlankLine allows for spaces, unless they can be the value of a table's only column.
func isBlankLine(cells []cell, width int) bool {
	if len(cells) > 1 || cells[0].quoted {
		return false
	}
	for _, b := range cells[0].text {
		if width == 1 || b != ' ' && b != '\t' {
			return false
		}
	}
	return true
}

func rowLines(cells []cell) int64 {
	lines := int64(1)
	for _, c := range cells {
		if c.quoted {
			lines += lineEnds(c.text)
		}
	}
	return lines
}

func (b *block) appendRow(cells []cell, special *specials, delimiter byte) {
	for column := range b.width {
		if column < len(cells) {
			if c := cells[column]; c.quoted && special.in(c.text) {
				b.text = append(append(append(b.text, '"'), c.text...), '"')
			} else {
				b.text = special.appendCell(b.text, c.text)
			}
		}
		b.bounds = append(b.bounds, uint32(len(b.text)))
		b.text = append(b.text, delimiter)
	}
	b.text[len(b.text)-1] = '\n'
	b.rows++
}

func (l *layout) extraValues(cells []cell) error {
	if len(cells) <= l.width {
		return fmt.Errorf("column %d holds %.60q, but was left out because it has no name and is empty in the first rows: name it in the header",
			len(cells), cells[len(cells)-1].value())
	}
	return fmt.Errorf("the row has %d values and the header %d (the last is %.60q): "+
		"quote any cell that holds %q, or if the header is further down pass --skip",
		len(cells), len(l.names), cells[len(cells)-1].value(), l.delimiter)
}

func (l *layout) place(line int64) table.Place {
	return table.Place{Name: l.name, Line: line, IsLine: true}
}

func (l *layout) errorAt(line int64, err error) error {
	return fmt.Errorf("%s: %w", l.place(line), err)
}

// encodingError describes the first byte of text that is not UTF-8.
func (l *layout) encodingError(text []byte, line int64) error {
	at, err := input.NotUTF8(text)
	return l.errorAt(line+lineEnds(text[:at]), err)
}
