package xlsx

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/format"
)

// findTable narrows the sheet's rows to the body of the table, and returns the header if there is one.
func (r *reader) findTable(formatted area, options format.ReadOptions) (header []cell) {
	switch {
	case options.Skip != nil:
		r.rows = r.rows[r.rowIndex(*options.Skip+1):]
	case !options.NoHeader:
		if at := r.findHeader(formatted); at > 0 {
			title := string(r.cellsOf(r.rows[0])[0].text.In(r.data))
			r.warnings = append(r.warnings, format.TitleWarning(r.name, int64(r.rows[at].number-1), title))
			r.rows = r.rows[at:]
		}
	}
	if len(r.rows) == 0 {
		return nil
	}
	top := r.rows[0]
	if end := r.findNotes(top, formatted); end < len(r.rows) {
		r.warnings = append(r.warnings, fmt.Sprintf("%s: skipped the notes or totals below the table, from row %d on, starting %.60q",
			r.name, r.rows[end].number, r.cellsOf(r.rows[end])[0].text.In(r.data)))
		r.rows = r.rows[:end]
	}
	if r.firstRow = top.number; options.NoHeader {
		return nil
	}
	r.rows, r.firstRow = r.rows[1:], top.number+1
	return r.cellsOf(top)
}

// rowIndex returns where the first row with at least that number is.
func (s *sheet) rowIndex(number int) int {
	at, _ := slices.BinarySearchFunc(s.rows, number, func(r row, number int) int { return r.number - number })
	return at
}

// findHeader believes a formatted table, unless that is a small one beside the data.
func (s *sheet) findHeader(formatted area) int {
	top := s.rows[:min(len(s.rows), 2*format.HeaderWithin)]
	starts, left, widest := map[int]int{}, 0, 0
	for _, r := range top {
		first := int(s.cells[r.start].column)
		if starts[first]++; starts[first] > starts[left] {
			left = first
		}
		widest = max(widest, r.end-r.start)
	}
	if at := s.rowIndex(formatted.header); 2*formatted.width > widest && at < min(len(s.rows), format.HeaderWithin) {
		return at
	}
	return format.FindHeader(len(top), func(i int) format.RowShape {
		cells := s.cellsOf(top[i])
		first := int(cells[0].column)
		extent := int(cells[len(cells)-1].column) + 1 - min(first, left)
		return format.RowShape{Cells: extent, Extent: extent, Filled: len(cells), Indent: min(max(first-left, 0), 1)}
	})
}

// findNotes returns where the notes at the end of the rows start. Rows that
// could be data are not notes: those lie outside a formatted table and are
// mostly empty, or are single phrases set off by an empty row.
func (s *sheet) findNotes(top row, formatted area) int {
	if formatted.header == top.number && formatted.last >= top.number {
		isFull := func(r row) bool { return 2*(r.end-r.start) > formatted.width }
		if !slices.ContainsFunc(s.rows[s.rowIndex(formatted.last+formatted.totals+1):], isFull) {
			return s.rowIndex(formatted.last + 1)
		}
	}
	const mostNotes = 20
	end := len(s.rows)
	for at := end - 1; at > max(1, len(s.rows)-mostNotes) && top.end-top.start > 1 && s.isPhrase(s.rows[at]); at-- {
		if s.rows[at].number > s.rows[at-1].number+1 {
			end = at
		}
	}
	if end < len(s.rows) && s.couldBeData(s.rows[end], s.rows[1:end]) {
		return len(s.rows)
	}
	return end
}

func (s *sheet) isPhrase(r row) bool { return r.end-r.start == 1 && s.cells[r.start].kind == text }

// couldBeData reports that a lone cell has at most twice the words of some text in its column, and no label such as "Source:".
func (s *sheet) couldBeData(lone row, body []row) bool {
	words := func(c cell) int { return 1 + bytes.Count(c.text.In(s.data), []byte(" ")) }
	note := s.cells[lone.start]
	if phrase := note.text.In(s.data); phrase[0] == '*' || bytes.Contains(phrase, []byte(": ")) || bytes.HasSuffix(phrase, []byte(":")) {
		return false
	}
	return slices.ContainsFunc(s.cells[body[0].start:body[len(body)-1].end], func(c cell) bool {
		return c.column == note.column && c.kind == text && 2*words(c) >= words(note)
	})
}
