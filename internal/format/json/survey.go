package json

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/segmentio/asm/utf8"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// chunkBytes keeps a chunk, its cell bounds and its output within a 1 MB L2 cache.
	chunkBytes = 256 << 10
	// overhang is read behind a chunk in the hope that its last row ends there.
	overhang = 4 << 10
)

var errRowTooLong = errors.New("one object is over the limit of 100 MB: a table is an array of objects, or one object to a line")

// A chunk is a stretch of the file from the start of one row to the start of another.
type chunk struct {
	start, end int64
	rows       int
	gridRows   int   // how many of the first rows are a grid
	line       int64 // of its start
}

// A survey finds a file's columns and chunks:
//
//  1. Each task guesses where the first row in its part of the file starts, and reads on from there.
//  2. In its turn it learns where the task before it really stopped. After a wrong guess it starts again.
type survey struct {
	*reader
	isArray bool
	opening []byte // how the first row starts, and so probably the others
	next    int64  // where the rows that are not surveyed yet start
	line    int64
}

// A stretch is the rows that one task has read.
type stretch struct {
	start, end int64
	rows       int
	gridRows   int
	lines      int64
	columns    *Columns
}

func (r *reader) survey(run *flow.Run, step int) error {
	s := &survey{reader: r, line: 1}
	if err := s.begin(mem.NewArena(run.Pool)); err != nil {
		return err
	}
	if step == chunkBytes {
		step *= s.widthFactor(mem.NewArena(run.Pool))
	}
	var offset int64
	return run.Each(func() (flow.Task, error) {
		if offset >= r.bytes.Size() {
			return nil, nil
		}
		from, to := offset, min(offset+int64(step), r.bytes.Size())
		offset = to
		return func(w *flow.Worker) error { return s.part(w, from, to) }, nil
	})
}

// widthFactor makes the chunks of a table with many columns longer, since each column of a chunk has a cost of its own.
func (s *survey) widthFactor(a *mem.Arena) int {
	const manyColumns, most, firstRowBytes = 100, 8, 32 << 10
	text, _, _ := s.load(a, s.next, s.next+firstRowBytes) // the first task meets any fault again
	end, _ := SkipValue(text, 0)
	return min(1+bytes.Count(text[:min(end, len(text))], []byte(`":`))/manyColumns, most)
}

// begin goes to the first row.
func (s *survey) begin(a *mem.Arena) error {
	for size := int64(overhang); ; size *= 4 {
		text, isLast, err := s.load(a, 0, size)
		if err != nil {
			return err
		}
		at := SkipSpace(text, 0)
		s.isArray = at < len(text) && text[at] == '['
		at, err = s.seekRow(text, at, outside, isLast)
		if errors.Is(err, ErrIncomplete) && !isLast && size < maxRowBytes {
			continue
		}
		if s.next, s.line = int64(at), 1+LineEnds(text[:at]); err != nil {
			return s.errorAt(s.line, err)
		}
		if name, _, err := scanName(text, SkipSpace(text, at+1)); err == nil {
			s.opening = bytes.Clone(text[at : SkipSpace(text, at+1)+len(name)])
		}
		return nil
	}
}

func (s *survey) part(w *flow.Worker, from, to int64) error {
	a := w.Arena()
	defer w.Release(a)
	text, isLast, err := s.load(a, from, to+overhang)
	if err != nil {
		return err
	}
	guess := s.guess(text)
	read := stretch{start: from + int64(guess), end: from + int64(guess), columns: NewColumns()}
	// A fault may come from a wrong guess. If not, it is met again below.
	_, _ = s.extend(a, &read, text[guess:], to, isLast)
	return w.InTurn(false, func() error {
		if read.start != s.next {
			read = stretch{start: s.next, end: s.next, columns: NewColumns()}
		}
		if err := s.finish(w, a, &read, to); err != nil || read.rows == 0 {
			return err
		}
		s.chunks = append(s.chunks, chunk{read.start, read.end, read.rows, read.gridRows, s.line})
		if err := s.columns.Merge(read.columns); err != nil {
			return s.errorAt(s.line, err)
		}
		s.next, s.line = read.end, s.line+read.lines
		return nil
	})
}

// guess returns where a row probably starts, or the end of text.
func (s *survey) guess(text []byte) int {
	if bytes.HasPrefix(text, s.opening) {
		return 0
	}
	if at := bytes.Index(text, []byte("\n{")); at >= 0 {
		return at + 1
	}
	if at := bytes.Index(text, s.opening); at >= 0 {
		return at
	}
	return len(text)
}

// finish extends read, which is known to start at a row, over every row that starts before to.
func (s *survey) finish(w *flow.Worker, a *mem.Arena, read *stretch, to int64) error {
	for beyond := int64(overhang); read.end < to; beyond = min(4*beyond, maxRowBytes) {
		if err := w.Err(); err != nil {
			return err
		}
		a.Reset()
		start, line := read.end, s.line+read.lines
		text, isLast, err := s.load(a, start, to+beyond)
		if err != nil {
			return err
		}
		at, err := s.extend(a, read, text, to, isLast)
		if errors.Is(err, ErrIncomplete) {
			if at = int(read.end - start); beyond == maxRowBytes && !isLast {
				err = errRowTooLong
			} else if !isLast {
				continue
			}
		}
		if err != nil {
			return s.errorAt(line+LineEnds(text[:at]), err)
		}
	}
	return nil
}

// extend adds the rows that start before to, given the text from read.end on. It returns where in that a fault is.
func (s *survey) extend(a *mem.Arena, read *stretch, text []byte, to int64, isLast bool) (at int, err error) {
	var done, rows int
	for stop := int(to - read.end); done < stop && done < len(text); done, rows = at, rows+1 {
		if at, err = read.columns.Add(text, done); err != nil {
			break
		}
		if at, err = s.seekRow(text, at, behindRow, isLast); err != nil {
			break
		}
		if done == 0 && read.rows == 0 {
			if g, ok := newGrid(a, text, read.columns.scanner.members, at); ok {
				if n := g.rowsBefore(stop); n > 1 && read.columns.addGrid(a, &g, n) {
					at, rows, read.gridRows = g.rowStart(n), n-1, n
				}
			}
		}
	}
	if !utf8.Valid(text[:done]) {
		return input.NotUTF8(text[:done])
	}
	read.end, read.rows, read.lines = read.end+int64(done), read.rows+rows, read.lines+LineEnds(text[:done])
	return at, err
}

// A place is where the survey stands between rows of an array.
type place uint8

const (
	outside place = iota
	behindBracket
	behindRow
	behindComma
)

// seekRow goes to the next row, or to the end of the file. One array may follow another.
func (s *survey) seekRow(text []byte, at int, p place, isLast bool) (int, error) {
	for ; ; at++ {
		if at = SkipSpace(text, at); at == len(text) {
			if isLast && (p == outside || !s.isArray) {
				return at, nil
			}
			return at, ErrIncomplete
		}
		switch b := text[at]; {
		case b == '{' && (!s.isArray || p == behindBracket || p == behindComma):
			return at, nil
		case !s.isArray || p == behindComma:
			return at, expected("an object", text, at)
		case b == ',' && p == behindRow:
			p = behindComma
		case b == ']' && p != outside:
			p = outside
		case b == '[' && p == outside:
			p = behindBracket
		default:
			return at, expected([]string{"the end of the file", "an object", "a comma or ]"}[p], text, at)
		}
	}
}

// load reads the bytes between two offsets, or up to the end of the file.
func (r *reader) load(a *mem.Arena, from, to int64) (text []byte, isLast bool, err error) {
	to = min(to, r.bytes.Size())
	text, err = input.Load(a, r.name, r.bytes, from, to-from)
	return text, err == nil && to == r.bytes.Size(), err
}

// LineEnds counts the line feeds in text.
func LineEnds(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }

func (r *reader) errorAt(line int64, err error) error {
	return fmt.Errorf("%s: %w", r.place(line), err)
}
