package csv

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// A layout is what the top of a file says about the rest.
type layout struct {
	dialect
	name          string
	names         []string
	nameless      bool
	width         int // cells in a row: the named ones, then any that are always empty
	keepEmptyRows bool

	start     int64 // where the first row is
	firstLine int64
	rowBytes  int // the size of a typical row

	titleLines int64 // lines above the header that the user did not ask to skip
	title      string
}

const (
	headBytes  = 64 << 10
	sampleRows = 2 * format.HeaderWithin
)

var separatorLine = regexp.MustCompile(`(?i)^"?sep=([^\r\n"])"?[,;\t|]*(\r\n|\r|\n)`)

// survey reads as much of the top of a file as it takes to find its layout.
func survey(file *input.File, options format.ReadOptions, preferred byte) (layout, error) {
	for size := headBytes; ; size *= 4 {
		head, err := file.Peek(size)
		if err != nil {
			return layout{}, err
		}
		l := layout{name: file.Name}
		whole, start := len(head) < size, 0
		if found := separatorLine.FindSubmatch(head); found != nil && len(found[1]) == 1 {
			if start = len(found[0]); options.Delimiter == 0 {
				options.Delimiter = found[1][0]
			}
		}
		if options.Skip != nil {
			start = max(start, skipLines(head, *options.Skip))
		}
		s, err := bestSample(head, start, whole, options, preferred)
		if err != nil {
			return l, fault.Request("%s: %w", file.Name, err)
		}
		// Very long rows get by with a smaller sample.
		if whole || len(s.rows) == sampleRows || len(s.rows) > 2 && size > 1<<20 || errors.Is(s.err, errTextBehind) {
			return l, l.adopt(s, head, options)
		}
		if size > maxRowBytes {
			return l, l.errorAt(1+lineEnds(head[:s.end]), errRowTooLong)
		}
	}
}

func skipLines(text []byte, lines int) (at int) {
	for ; lines > 0 && at < len(text); lines-- {
		_, at, _ = dialect{delimiter: ',', noQuotes: true}.splitRow(nil, text, at)
	}
	return at
}

// adopt takes the header and the dialect from the sample that read best.
func (l *layout) adopt(s sample, head []byte, options format.ReadOptions) error {
	l.dialect, l.start = s.dialect, int64(s.start)
	l.rowBytes = max(1, (s.end-s.start)/max(1, len(s.rows)))
	switch {
	case len(s.rows) == 0 && s.err != nil:
		return l.errorAt(1+lineEnds(head[:s.end]), s.err)
	case len(s.rows) == 0 && len(options.Names) == 0:
		return fmt.Errorf("%s is empty: a table needs at least a header", l.name)
	case len(s.rows) > 0 && bytes.IndexByte(head[:s.rows[s.header].end], 0) >= 0:
		return fmt.Errorf("%s has NUL bytes, so it is not UTF-8 text: name its encoding, as in --encoding utf-16le, or its format with --from", l.name)
	case options.NoHeader:
		l.nameColumns(s, options.Names)
	default:
		l.readHeader(s, head)
	}
	if top := head[:l.start]; !utf8.Valid(top) {
		return l.encodingError(top, 1)
	}
	if l.firstLine = 1 + lineEnds(head[:l.start]); l.width > maxColumns {
		return fmt.Errorf("%s has %d columns, over the limit of %d: check its line ends and --delimiter", l.name, l.width, maxColumns)
	}
	return nil
}

func (l *layout) nameColumns(s sample, names []string) {
	l.names, l.nameless = names, len(names) == 0
	if l.nameless {
		for _, row := range s.rows {
			for len(l.names) < len(row.cells) {
				l.names = append(l.names, table.MadeUpName(len(l.names)))
			}
		}
	}
	l.width = len(l.names)
}

func (l *layout) readHeader(s sample, head []byte) {
	header := s.rows[s.header]
	l.start, l.width = int64(header.end), len(header.cells)
	if s.header > 0 {
		l.titleLines = lineEnds(head[s.start:header.start])
		l.title = strings.TrimRight(string(head[s.rows[0].start:s.rows[0].end]), "\r\n"+string(l.delimiter))
	}
	s.rows = s.rows[s.header:]
	for column, c := range header.cells[:min(l.width, s.widest())] {
		if l.names = append(l.names, c.value()); len(c.text) == 0 {
			l.names[column] = table.MadeUpName(column)
		}
	}
	l.names = slices.Clip(l.names)
}
