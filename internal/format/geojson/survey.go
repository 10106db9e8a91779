package geojson

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/asm/utf8"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
)

const (
	chunkBytes = 256 << 10
	// overhang is read behind a chunk in the hope that its last feature ends there.
	overhang = 16 << 10
	// maxFeatureBytes stops a broken file from filling memory.
	maxFeatureBytes = 200 << 20
)

// A chunk is a stretch of the file from the start of one feature to the start of another, or to the end of the last.
type chunk struct {
	start, end int64
	rows       int
	line       int64 // of its start
}

// A stretch is what one task has learnt.
type stretch struct {
	chunk
	lines           int64
	properties, ids *json.Columns
	hasForeign      bool
	isLast          bool
}

func newStretch(start int64) stretch {
	return stretch{chunk: chunk{start: start, end: start}, properties: json.NewColumns(), ids: json.NewColumns()}
}

// survey checks the file and finds its columns. Each task guesses where the first feature in its part starts.
// In its turn it learns where the task before it really stopped, and after a wrong guess it starts again.
func (r *reader) survey(run *flow.Run, step int64) error {
	a := mem.NewArena(run.Pool)
	r.all = newStretch(0)
	if err := r.readWhole(a, r.readOpening); err != nil {
		return err
	}
	offset := r.all.end
	err := run.Each(func() (flow.Task, error) {
		from := offset
		if offset += step; from >= r.bytes.Size() {
			return nil, nil
		}
		return func(w *flow.Worker) error { return r.part(w, from, from+step) }, nil
	})
	if err != nil {
		return err
	}
	return r.readWhole(a, r.readClosing)
}

// readWhole calls read with ever more of the text behind what is surveyed, until that is enough.
func (r *reader) readWhole(a *mem.Arena, read func(text []byte, isRest bool) (int, error)) error {
	for size := int64(overhang); ; size = min(4*size, maxFeatureBytes) {
		a.Reset()
		text, err := r.load(a, r.all.end, r.all.end+size)
		if err != nil {
			return err
		}
		isRest := r.all.end+size >= r.bytes.Size()
		at, err := read(text, isRest)
		if errors.Is(err, json.ErrIncomplete) && !isRest {
			if size < maxFeatureBytes {
				continue
			}
			at, err = 0, errors.New("one feature or member is over the limit of 200 MB")
		}
		if err == nil && !utf8.Valid(text[:at]) {
			at, err = input.NotUTF8(text[:at])
		}
		if r.all.lines += json.LineEnds(text[:at]); err != nil {
			return fmt.Errorf("%s: %w", r.place(1+r.all.lines), err)
		}
		r.all.end += int64(at)
		return nil
	}
}

// readOpening goes to the first feature. A file without a list of them is one feature, or one after another.
func (r *reader) readOpening(text []byte, _ bool) (int, error) {
	start := json.SkipSpace(text, 0)
	at, err := json.Members(text, start, func(name []byte, at int) (int, error) {
		if string(name) == "features" && at < len(text) && text[at] == '[' {
			return at, errFound
		}
		return json.SkipValue(text, at)
	})
	if r.isCollection = errors.Is(err, errFound); !r.isCollection {
		if err == nil {
			return start, nil
		}
		return at, err
	}
	r.members = slices.Concat(text[start:at], []byte("[]"))
	if at = json.SkipSpace(text, at+1); at == len(text) {
		return at, json.ErrIncomplete
	}
	r.all.isLast = text[at] == ']'
	return at, nil
}

// readClosing reads the members behind the features, from their closing bracket on.
func (r *reader) readClosing(text []byte, isRest bool) (int, error) {
	if !r.isCollection {
		return 0, nil
	}
	if !isRest || len(text) == 0 {
		return 0, json.ErrIncomplete
	}
	whole := slices.Concat(r.members, text[1:])
	end, err := json.SkipValue(whole, 0)
	if err == nil && json.SkipSpace(whole, end) < len(whole) {
		err = errors.New("more text follows the FeatureCollection: a file holds only one")
	}
	if end -= len(r.members) - 1; err == nil {
		r.members = whole
	}
	return max(end, 0), err
}

func (r *reader) part(w *flow.Worker, from, to int64) error {
	a := w.Arena()
	defer w.Release(a)
	text, err := r.load(a, from, to+overhang)
	if err != nil {
		return err
	}
	guess := guessStart(text)
	read := newStretch(from + int64(guess))
	// A fault may come from a wrong guess. If not, it is met again below.
	end, _ := r.extend(&read, text[guess:], to, false)
	if read.lines = json.LineEnds(text[guess:][:read.end-read.start]); !utf8.Valid(text[guess:][:end]) {
		read = newStretch(read.start)
	}
	return w.InTurn(false, func() error {
		if r.all.isLast || r.all.end >= to {
			return nil
		}
		if read.start != r.all.end {
			read = newStretch(r.all.end)
		}
		return r.finish(a, &read, to)
	})
}

// guessStart returns where a feature probably starts: at an object that follows a comma or starts a line.
func guessStart(text []byte) int {
	for at := 0; ; at++ {
		n := bytes.IndexByte(text[at:], '{')
		if n < 0 {
			return len(text)
		}
		at += n
		if before := bytes.TrimRight(text[:at], " \t\r\n"); len(before) == 0 || before[len(before)-1] == ',' || text[at-1] == '\n' {
			return at
		}
	}
}

// finish extends read, which is known to start at a feature, over every one that starts before to, and adds it to the survey.
func (r *reader) finish(a *mem.Arena, read *stretch, to int64) error {
	read.line = 1 + r.all.lines
	r.all.end, r.all.lines = read.end, r.all.lines+read.lines
	if read.end < to && !read.isLast {
		unfinished := *read
		err := r.readWhole(a, func(text []byte, isRest bool) (int, error) {
			read.chunk = unfinished.chunk
			return r.extend(read, text, to, isRest)
		})
		if err != nil {
			return err
		}
	}
	r.chunks = append(r.chunks, read.chunk)
	r.all.isLast, r.all.hasForeign = read.isLast, r.all.hasForeign || read.hasForeign
	if err := errors.Join(r.all.properties.Merge(read.properties), r.all.ids.Merge(read.ids)); err != nil {
		return fmt.Errorf("%s: %w", r.place(read.line), err)
	}
	return nil
}

// extend adds the features that start before to, given the text from read.end on. It returns where they end, or where a fault is.
func (r *reader) extend(read *stretch, text []byte, to int64, isRest bool) (at int, err error) {
	var id []byte
	for base := read.end; read.end < to && !read.isLast; read.end, read.rows = base+int64(at), read.rows+1 {
		var f feature
		if at, err = f.scan(text, at, read.properties.Add, json.SkipValue); err != nil {
			return at, err
		}
		if f.id != nil {
			id = appendID(id[:0], f.id)
			if _, err = read.ids.Add(id, 0); err != nil {
				return at, err
			}
		}
		read.hasForeign = read.hasForeign || f.hasForeign
		if at, read.isLast, err = r.seekFeature(text, at, isRest); err != nil {
			return at, err
		}
	}
	return at, nil
}

// seekFeature goes from behind a feature to the next, or to where they end.
func (r *reader) seekFeature(text []byte, at int, isRest bool) (_ int, isLast bool, _ error) {
	if at = json.SkipSpace(text, at); at < len(text) && r.isCollection {
		if text[at] == ']' {
			return at, true, nil
		}
		if text[at] != ',' {
			return at, false, errors.New("expected a comma or ] behind a feature")
		}
		at = json.SkipSpace(text, at+1)
	}
	if at == len(text) && (r.isCollection || !isRest) {
		return at, false, json.ErrIncomplete
	}
	return at, at == len(text), nil
}
