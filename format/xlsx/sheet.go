package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/value"
)

// kinds is a set of the sorts of cell.
type kinds uint16

const (
	text kinds = 1 << iota
	integer
	longInteger // one that a double might round
	double
	boolean
	date
	timestamp
	clock
	duration
	failed     // an error such as #N/A
	uncomputed // a formula with no stored result
)

// A sheet is the cells that hold something, row by row. Each is kept as text that loses nothing of its value.
type sheet struct {
	data  []byte
	cells []cell
	rows  []row
}

type cell struct {
	text   kernel.Span
	column uint16
	kind   kinds
}

type row struct {
	number     int // from 1
	start, end int // among the cells
}

func (s *sheet) cellsOf(r row) []cell { return s.cells[r.start:r.end] }

// sheetShare is the fraction of the memory limit that one sheet may take. It
// needs twice that while it grows, and a join has two of them and its own rows to hold.
const sheetShare = 5

func (s *sheet) heldBytes() int {
	const cellBytes, rowBytes = 16, 24
	return len(s.data) + cellBytes*len(s.cells) + rowBytes*len(s.rows)
}

type sheetParser struct {
	sheet
	book     *workbook
	memory   int64 // the limit, or zero
	shared   []kernel.Span
	displays []display
	// row and column are those of the last cell, for the next if it does not state its own.
	row, column int
	stored      []byte
}

func (b *workbook) readSheet(entry sheetEntry, memory int64) (_ *sheet, err error) {
	p := &sheetParser{book: b, memory: memory}
	if p.displays, err = b.readStyles(); err != nil {
		return nil, err
	}
	if parts := targets(b.links, "sharedStrings"); len(parts) > 0 {
		if err := b.scan(parts[0], p.readShared); err != nil {
			return nil, err
		}
	}
	if err := b.scan(entry.part, p.readTag); err != nil {
		return nil, err
	}
	if !utf8.Valid(p.data) {
		return nil, errors.New("the workbook is damaged: its text is not UTF-8")
	}
	return &p.sheet, nil
}

func (p *sheetParser) readShared(s *scanner) error {
	if s.isStart("si") {
		start := len(p.data)
		p.data = appendRuns(p.data, s)
		if len(p.data)-start > maxTokenBytes {
			return errLongToken
		}
		p.shared = append(p.shared, kernel.SpanOrMissing(start, len(p.data)-start))
	}
	return p.checkMemory()
}

func (p *sheetParser) checkMemory() error {
	if p.memory == 0 || int64(p.heldBytes()+8*len(p.shared)) <= p.memory/sheetShare {
		return nil
	}
	return fault.Request("a sheet is held whole, and this one takes over a fifth of the memory limit of %d MB: raise --memory, or save the sheet as CSV", p.memory/1e6)
}

// appendRuns reads the string that the scanner is at the start of. It leaves out phonetic readings.
func appendRuns(out []byte, s *scanner) []byte {
	if s.closes {
		return out
	}
	for depth, phonetic := s.depth, false; s.next() && s.depth >= depth; {
		if string(s.name) == "rPh" {
			phonetic = !s.closes
		} else if s.isEnd("t") && !s.opens && !phonetic {
			out = appendText(out, s.text)
		}
	}
	return out
}

func (p *sheetParser) readTag(s *scanner) error {
	switch {
	case s.isStart("c"):
		return p.readCell(s)
	case s.isStart("row") && s.depth <= 3:
		p.row, p.column = p.row+1, -1
		if name, number, _ := nextAttribute(s.attributes); string(name) == "r" {
			p.row = parseIndex(number)
		} else if number := s.attribute("r"); number != "" {
			p.row = parseIndex([]byte(number))
		}
	}
	return nil
}

// The types that a cell states, as far as they differ here.
const (
	numberCell = iota
	sharedCell
	stringCell
	booleanCell
	errorCell
	dateCell
)

func cellType(name []byte) int {
	switch string(name) {
	case "s":
		return sharedCell
	case "str", "inlineStr":
		return stringCell
	case "b":
		return booleanCell
	case "e":
		return errorCell
	case "d":
		return dateCell
	}
	return numberCell
}

func (p *sheetParser) readCell(s *scanner) error {
	stated, style, hasFormula := numberCell, 0, false
	p.column++
	for name, value, rest := nextAttribute(s.attributes); len(name) > 0; name, value, rest = nextAttribute(rest) {
		switch string(name) {
		case "r":
			p.column, p.row = parseReference(value)
		case "s":
			style = parseIndex(value)
		case "t":
			stated = cellType(value)
		}
	}
	p.stored = p.stored[:0]
	for depth, empty := s.depth, s.closes; !empty && s.next() && s.depth >= depth; {
		switch {
		case s.isEnd("v") && !s.opens:
			p.stored = appendText(p.stored, s.text)
		case s.isStart("is"):
			p.stored, stated = appendRuns(p.stored, s), stringCell
		case s.isStart("f"):
			hasFormula = true
		}
	}
	switch {
	case len(p.stored) > maxTokenBytes:
		return errLongToken
	case len(p.stored) > 0:
		return p.addStored(stated, style)
	case hasFormula && stated != stringCell:
		return p.add(kernel.Missing, uncomputed)
	}
	return nil
}

func (p *sheetParser) addStored(stated, style int) error {
	start, kind := len(p.data), text
	switch stated {
	case sharedCell:
		index := parseIndex(bytes.TrimSpace(p.stored))
		if index < 0 || index >= len(p.shared) {
			return fmt.Errorf("the workbook is damaged: cell %s refers to a string that it lacks", reference(p.column, p.row))
		}
		if p.shared[index] == kernel.Missing {
			return nil
		}
		return p.add(p.shared[index], text)
	case numberCell:
		var shown display
		if style >= 0 && style < len(p.displays) {
			shown = p.displays[style]
		}
		p.data, kind = p.book.appendNumber(p.data, p.stored, shown)
	case booleanCell:
		truth, _ := value.ParseBoolean(p.stored)
		p.data, kind = strconv.AppendBool(p.data, truth), boolean
	case errorCell:
		p.data, kind = append(p.data, p.stored...), failed
	case dateCell:
		p.data, kind = append(p.data, p.stored...), kindOfISO(p.stored)
	default:
		p.data = append(p.data, p.stored...)
	}
	return p.add(kernel.NewSpan(start, len(p.data)-start), kind)
}

func kindOfISO(stored []byte) kinds {
	switch moment, verdict := value.ParseTimestamp(stored); {
	case verdict != value.OK || moment.Zoned || moment.Nanos%1000 != 0:
		return text
	case len(stored) == len("2006-01-02"):
		return date
	}
	return timestamp
}

func (p *sheetParser) add(span kernel.Span, kind kinds) error {
	if p.row < 1 || p.row > maxRows || p.column < 0 || p.column >= maxColumns {
		return errors.New("the workbook is damaged: a cell lies outside the bounds of a sheet")
	}
	switch last := len(p.rows) - 1; {
	case last < 0 || p.row > p.rows[last].number:
		p.rows = append(p.rows, row{p.row, len(p.cells), len(p.cells)})
	case p.row < p.rows[last].number || p.column <= int(p.cells[len(p.cells)-1].column):
		return fmt.Errorf("the workbook is damaged: cell %s is out of order", reference(p.column, p.row))
	}
	p.cells = append(p.cells, cell{span, uint16(p.column), kind})
	p.rows[len(p.rows)-1].end++
	return p.checkMemory()
}

// parseIndex reads a count, or returns -1.
func parseIndex(digits []byte) (n int) {
	if len(digits) == 0 || len(digits) > 9 {
		return -1
	}
	for _, digit := range digits {
		if digit-'0' > 9 {
			return -1
		}
		n = 10*n + int(digit-'0')
	}
	return n
}

// parseReference reads B3 as column 1 of row 3. Either is negative if it is not there.
func parseReference(ref []byte) (column, row int) {
	for ; len(ref) > 0 && ref[0]|0x20-'a' < 26 && column <= maxColumns; ref = ref[1:] {
		column = 26*column + int(ref[0]|0x20-'a') + 1
	}
	return column - 1, parseIndex(ref)
}

func reference(column, row int) string {
	name := strconv.Itoa(row)
	for ; column >= 0; column = column/26 - 1 {
		name = string(rune('A'+column%26)) + name
	}
	return name
}
