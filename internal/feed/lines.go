package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/pipes"
)

const (
	maxRecordBytes = 100 << 20
	// followEvery is how often the end of a followed file is looked at.
	followEvery = 20 * time.Millisecond
	beginsBytes = 64
)

// Lines is a Log of one partition: a file, or a reader.
type Lines struct {
	// Path is opened, unless Reader is set. It is also the log's name.
	Path   string
	Reader io.Reader
	// Follow waits at the end of a file for more.
	Follow bool
}

// Name returns the path.
func (l Lines) Name() string { return l.Path }

// IsFile reports that the lines can be read again.
func (l Lines) IsFile() bool {
	if l.Reader != nil {
		return false
	}
	info, err := os.Stat(l.Path)
	return err != nil || info.Mode().IsRegular() || info.IsDir()
}

// Open does not wait for the writer of a named pipe: the first read does.
func (l Lines) Open(_ context.Context, from []Position) ([]Partition, error) {
	p := &lineReader{Lines: l}
	if len(from) > 0 {
		p.at = from[0]
	}
	return []Partition{p}, nil
}

type lineReader struct {
	Lines
	// quoting is set once the format is known.
	quoting

	file     *os.File
	at       Position // of rest
	rest     []byte   // read, but not handed out
	buffer   []byte
	ended    bool
	unfollow bool // the path names another file now
}

func (p *lineReader) open() (err error) {
	if p.Reader != nil {
		return nil
	}
	if p.file, err = os.Open(p.Path); err != nil {
		return input.Describe(p.Path, err)
	}
	if p.Reader = p.file; len(p.at.Begins) == 0 {
		return nil
	}
	found := make([]byte, len(p.at.Begins))
	if _, err := p.file.ReadAt(found, p.at.Offset); err != nil || !bytes.Equal(found, p.at.Begins) {
		return fmt.Errorf("%s is not the file that the state was saved for: it differs at line %d", p.Path, p.at.Lines+1)
	}
	_, err = p.file.Seek(p.at.Offset, io.SeekStart)
	return err
}

func (p *lineReader) Close() error {
	if p.file == nil {
		return nil
	}
	return p.file.Close()
}

// more adds to rest what one read gives, so that a slow pipe's lines never wait for a buffer to fill.
func (p *lineReader) more(ctx context.Context) error {
	if err := p.open(); err != nil {
		return err
	}
	if len(p.rest) > maxRecordBytes {
		return fmt.Errorf("%s, line %d: the record is over the limit of 100 MB: look for a quote that is never closed", p.Path, p.at.Lines+1)
	}
	if p.buffer == nil {
		p.buffer = make([]byte, ChunkBytes)
		pipes.Widen(p.Reader)
	}
	n, err := p.Reader.Read(p.buffer)
	p.rest = append(p.rest, p.buffer[:n]...)
	switch {
	case err == nil:
		return context.Cause(ctx)
	case !errors.Is(err, io.EOF):
		return input.Describe(p.Path, err)
	case p.Follow && p.canGrow():
		return p.wait(ctx)
	}
	p.ended = true
	return nil
}

// canGrow reports that the end of the input is not final, as a pipe's is.
func (p *lineReader) canGrow() bool {
	if p.file == nil {
		return false
	}
	info, err := p.file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (p *lineReader) wait(ctx context.Context) error {
	opened, err := p.file.Stat()
	if err != nil {
		return input.Describe(p.Path, err)
	}
	if read := p.at.Offset + int64(len(p.rest)); opened.Size() < read || p.unfollow && opened.Size() == read {
		return fmt.Errorf("%s was cut short, moved or replaced while it was followed: for a log that rotates, pipe in tail -F", p.Path)
	}
	named, err := os.Stat(p.Path)
	p.unfollow = err != nil || !os.SameFile(opened, named)
	select {
	case <-time.After(followEvery):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *lineReader) Next(ctx context.Context) (Chunk, error) {
	for searched := 0; ; {
		end := 0
		if p.ended {
			if end = len(p.rest); end == 0 {
				return Chunk{}, io.EOF
			}
		} else if bytes.IndexByte(p.rest[searched:], '\n') >= 0 {
			end = p.whole(p.rest)
		}
		if end > 0 {
			return p.take(end), nil
		}
		searched = len(p.rest)
		if err := p.more(ctx); err != nil {
			return Chunk{}, err
		}
	}
}

func (p *lineReader) take(end int) Chunk {
	c := Chunk{Text: p.rest[:end:end], Start: p.at}
	c.Start.Begins = bytes.Clone(c.Text[:min(end, beginsBytes)])
	p.rest, p.at = p.rest[end:len(p.rest):len(p.rest)], Position{Offset: p.at.Offset + int64(end), Lines: p.at.Lines + int64(p.countLines(c.Text))}
	if c.Text[end-1] != '\n' {
		c.Text = append(c.Text, '\n')
	}
	return c
}

// quoting says where the records of some text end. With no delimiters, that is at every line feed.
type quoting struct {
	// Delimiters are the bytes behind which a quote opens a cell.
	Delimiters []byte `json:",omitempty"`
	// CountsCR says that a carriage return alone ends a line too, as it does in CSV.
	CountsCR bool `json:",omitempty"`
}

// countLines must agree with the format's reader, since rows are told apart by their lines.
func (q quoting) countLines(text []byte) int {
	lines := bytes.Count(text, []byte{'\n'})
	if q.CountsCR && bytes.IndexByte(text, '\r') >= 0 {
		lines += bytes.Count(text, []byte{'\r'}) - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

// first returns the length of the first whole record, or 0.
func (q quoting) first(text []byte) int {
	for at := 0; ; {
		line := bytes.IndexByte(text[at:], '\n')
		if line < 0 {
			return 0
		}
		quote := bytes.IndexByte(text[at:at+line], '"')
		if quote < 0 || len(q.Delimiters) == 0 {
			return at + line + 1
		}
		before := bytes.TrimRight(text[:at+quote], " ")
		at += quote + 1
		for open := len(before) == 0 || bytes.IndexByte(q.Delimiters, before[len(before)-1]) >= 0; open; {
			closing := bytes.IndexByte(text[at:], '"')
			if at += closing + 1; closing < 0 || at == len(text) {
				return 0
			}
			if open = text[at] == '"'; open {
				at++
			}
		}
	}
}

// whole returns the length of all the whole records.
func (q quoting) whole(text []byte) (end int) {
	if len(q.Delimiters) == 0 || bytes.IndexByte(text, '"') < 0 {
		return bytes.LastIndexByte(text, '\n') + 1
	}
	for n := q.first(text); n > 0; n = q.first(text[end:]) {
		end += n
	}
	return end
}

// half returns where a record near the middle of text starts, or 0 if there is only one.
func (q quoting) half(text []byte) int {
	if end := max(q.whole(text[:len(text)/2]), q.first(text)); end < len(text) {
		return end
	}
	return 0
}
