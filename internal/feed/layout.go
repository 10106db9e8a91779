package feed

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/csv"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// A Layout is what the first lines of a log say about the rest.
type Layout struct {
	Format  string
	Columns []Column
	// The rest is for CSV. Header goes in front of every chunk.
	quoting
	Header    []byte `json:",omitempty"`
	Delimiter byte   `json:",omitempty"`
	Nameless  bool   `json:",omitempty"`
}

// A Column has one of the columnTypes, or none if it is text.
type Column struct {
	Name string
	Type string `json:",omitempty"`
}

var columnTypes = map[string]arrow.DataType{
	"integer": arrow.PrimitiveTypes.Int64, "double": arrow.PrimitiveTypes.Float64, "boolean": arrow.FixedWidthTypes.Boolean, "json": json.Type,
}

func (l *Layout) isJSON() bool { return l.Format == json.Lines.Name }

func (l *Layout) adopt(schema table.Schema) {
	l.Nameless = schema.Nameless
	for _, field := range schema.Fields {
		column := Column{Name: field.Name}
		for name, t := range columnTypes {
			if arrow.TypeEqual(t, field.Type) {
				column.Type = name
			}
		}
		l.Columns = append(l.Columns, column)
	}
}

// header is a reader that has columns and is never read.
type header struct {
	format.Reader
	name string
	*Layout
}

func (h header) Describe() table.Description {
	schema := table.Schema{Nameless: h.Nameless}
	for _, column := range h.Columns {
		field := table.TextField(column.Name, table.Untyped)
		if t := columnTypes[column.Type]; t != nil {
			field.Type, field.Typing = t, table.Typed
		}
		schema.Fields = append(schema.Fields, field)
	}
	return table.Description{Name: h.name, Schema: schema, Bytes: table.UnknownSize}
}

const byteOrderMark = "\uFEFF"

// lineFormat names the format of a file that starts with head, or returns "" unless it is plain lines of UTF-8.
func (o *Options) lineFormat(name string, head []byte) string {
	claims := func(f format.Format) bool { return f.Claims != nil && f.Claims(head) }
	if o.Encoding != "" || compress.Of(head) != nil || bytes.IndexByte(head[:min(len(head), 8)], 0) >= 0 || slices.ContainsFunc(o.Formats, claims) {
		return ""
	}
	if endsLinesInCR(head) {
		return ""
	}
	text := bytes.TrimLeft(head, byteOrderMark+" \t\r\n")
	f, err := o.Formats.Named(cmp.Or(o.Format, filepath.Ext(name)))
	switch {
	case err != nil && o.Format != "":
		return ""
	case o.Format == "" && catalog.IsVague(filepath.Ext(name)) && bytes.HasPrefix(text, []byte(`{"`)):
		return json.Lines.Name
	case err != nil && bytes.HasPrefix(text, []byte("{")), f.Name == json.Lines.Name:
		return json.Lines.Name
	case f.Name == json.Array.Name && bytes.HasPrefix(text, []byte("{")):
		return json.Lines.Name
	case err != nil && !bytes.HasPrefix(text, []byte("[")):
		return csv.CSV.Name
	case f.Name == csv.CSV.Name, f.Name == csv.TSV.Name:
		return f.Name
	}
	return ""
}

// endsLinesInCR reports that the first line ends in a carriage return alone.
func endsLinesInCR(text []byte) bool {
	at := bytes.IndexAny(text, "\r\n")
	return at >= 0 && at+1 < len(text) && text[at] == '\r' && text[at+1] != '\n'
}

// open reads text as a file of its own.
func (s *Source) open(ctx context.Context, text []byte, options format.ReadOptions) (format.Reader, error) {
	file := input.FromReader(ctx, s.log.Name(), bytes.NewReader(text), "")
	file.Threads = 1
	return s.Formats.Open(ctx, file, catalog.Options{ReadOptions: options, Format: s.Layout.Format})
}

const delimiters = ",;\t|"

// readHeader takes the header off the top of a CSV file. It waits for no row that it can do without.
func (s *Source) readHeader(ctx context.Context, p *lineReader) error {
	l, options := s.Layout, s.ReadOptions
	if l.CountsCR = true; !options.NoQuotes {
		l.Delimiters = append([]byte(delimiters), options.Delimiter)
	}
	p.quoting = l.quoting
	skip := s.linesAboveHeader(ctx, p.rest[:p.whole(p.rest)])
	var first []byte
	for first == nil && (len(options.Names) == 0 || options.Delimiter == 0 || skip > 0) {
		end, err := p.firstRecord(ctx)
		if err != nil {
			return err
		}
		line := strings.Trim(string(p.rest[:end]), byteOrderMark+" \r\n")
		if named, ok := strings.CutPrefix(strings.ToLower(line), "sep="); ok && len(named) == 1 {
			options.Delimiter, line = cmp.Or(options.Delimiter, named[0]), ""
		}
		if skip--; skip < 0 && (strings.Trim(line, delimiters) != "" || line != "" && options.NoHeader) {
			first = p.rest[:end]
		}
		if first == nil || !options.NoHeader {
			p.take(end)
		}
	}
	if endsLinesInCR(first) {
		return fmt.Errorf("%s ends its lines in CR alone, and a stream needs LF or CRLF", p.Path)
	}
	options.Skip = new(0)
	found, err := s.open(ctx, first, options)
	if err != nil {
		return err
	}
	schema := found.Describe().Schema
	l.adopt(schema)
	if l.Delimiter = options.Delimiter; !options.NoHeader {
		l.Header = bytes.Clone(first)
	}
	// The delimiter that was found is the one that splits the first line alike.
	for _, d := range []byte(delimiters) {
		if options.Delimiter = d; l.Delimiter == 0 {
			again, err := s.open(ctx, first, options)
			if err == nil && slices.Equal(again.Describe().Schema.Names(), schema.Names()) && (options.Names == nil || bytes.IndexByte(first, d) >= 0) {
				l.Delimiter = d
			}
		}
	}
	if l.Delimiter = cmp.Or(l.Delimiter, ','); !options.NoQuotes {
		l.Delimiters = []byte{l.Delimiter}
	}
	return nil
}

// linesAboveHeader finds a title as in any file, but only in the lines that have arrived.
func (s *Source) linesAboveHeader(ctx context.Context, head []byte) int {
	options := s.ReadOptions
	if options.Skip != nil {
		return *options.Skip
	}
	found, err := s.open(ctx, head, options)
	if err != nil || len(found.Notes().Warnings) == 0 {
		return 0 // Whatever is wrong with the lines is told when they are read.
	}
	for skip := range s.Layout.countLines(head) {
		options.Skip = &skip
		if again, err := s.open(ctx, head, options); err == nil && slices.Equal(again.Describe().Schema.Names(), found.Describe().Schema.Names()) {
			s.notes = found.Notes()
			return skip
		}
	}
	return 0
}

// firstRecord waits for a record, and returns its length.
func (p *lineReader) firstRecord(ctx context.Context) (int, error) {
	for {
		switch end := p.first(p.rest); {
		case end > 0:
			return end, nil
		case p.ended && len(p.rest) > 0:
			return len(p.rest), nil
		case p.ended:
			return 0, fmt.Errorf("%s %w: a table needs at least a header", p.Path, input.ErrEmpty)
		}
		if err := p.more(ctx); err != nil {
			return 0, err
		}
	}
}

// learnMembers takes the columns from the readable objects of a chunk, if it has any.
func (s *Source) learnMembers(ctx context.Context, c Chunk) error {
	found, err := s.open(ctx, c.Text, format.ReadOptions{})
	if err != nil {
		var readable []byte
		for line := range bytes.Lines(c.Text) {
			if line = bytes.TrimLeft(line, byteOrderMark+" \t"); stdjson.Valid(line) && line[0] == '{' {
				if _, err := s.open(ctx, line, format.ReadOptions{}); err == nil {
					readable = append(readable, line...)
				}
			}
		}
		found, err = s.open(ctx, readable, format.ReadOptions{})
	}
	if err == nil {
		s.Layout.adopt(found.Describe().Schema)
	} else if errors.Is(err, input.ErrEmpty) {
		return nil
	}
	return err
}

// ReadsAsLines reports that a file is plain lines of CSV or JSON.
func (o *Options) ReadsAsLines(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 512)
	n, err := file.Read(head)
	return err == nil && o.lineFormat(path, head[:n]) != ""
}
