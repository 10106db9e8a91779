package xlsx

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/compress/inflate"
	"github.com/tenon/tenon/internal/fault"
)

// maxPartBytes is several times the XML of the largest sheet that Excel opens in practice.
const maxPartBytes = 8 << 30

var (
	errNotZip      = errors.New("it is not an xlsx workbook, or is cut short: if it has a password or another format, save it again as plain .xlsx")
	errNotWorkbook = errors.New("it is a zip archive, but not an xlsx workbook: save it as .xlsx")
)

// A workbook is a zip archive of XML parts that refer to each other.
type workbook struct {
	ctx      context.Context
	parts    map[string]*zip.File // by name in lower case
	links    []link               // from the main part
	sheets   []sheetEntry
	date1904 bool
}

// A link is a relationship from one part to another.
type link struct{ id, kind, target string }

type sheetEntry struct {
	name   string
	part   string // empty for a chart
	hidden bool
}

func openWorkbook(ctx context.Context, file *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, errNotZip
	}
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return io.NopCloser(inflate.NewReader(r)) })
	b := &workbook{ctx: ctx, parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		// The archive fails a part that grows past its stated size.
		if part.UncompressedSize64 > maxPartBytes {
			return nil, fmt.Errorf("%s is over the limit of %d GB once decompressed: save the sheet as CSV", part.Name, maxPartBytes>>30)
		}
		if compress.Exceeds(int64(min(part.CompressedSize64, uint64(file.Size()))), int64(part.UncompressedSize64)) {
			return nil, compress.ErrTooLarge
		}
		b.parts[partKey(part.Name)] = part
	}
	links, err := b.linksFrom("")
	if err != nil {
		return nil, err
	}
	main := targets(links, "officeDocument")
	if len(main) == 0 || path.Ext(main[0]) != ".xml" {
		return nil, errNotWorkbook
	}
	if b.links, err = b.linksFrom(main[0]); err != nil {
		return nil, err
	}
	return b, b.scan(main[0], b.readEntry)
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// scan calls visit at each tag of a part. Visit may move the scanner on.
func (b *workbook) scan(name string, visit func(*scanner) error) error {
	part := b.parts[partKey(name)]
	if part == nil {
		return fmt.Errorf("the workbook is damaged: it lacks %s", name)
	}
	source, err := part.Open()
	if err != nil {
		return fmt.Errorf("the workbook is damaged: %s: %w", name, err)
	}
	defer source.Close()
	s := &scanner{source: stoppable{b.ctx, source}}
	for s.next() {
		if err := visit(s); err != nil && s.err == nil {
			return err
		}
	}
	if s.err != nil && b.ctx.Err() == nil {
		return fmt.Errorf("the workbook is damaged: %s: %w", name, s.err)
	}
	return s.err
}

type stoppable struct {
	ctx context.Context
	io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	return s.Reader.Read(p)
}

func (b *workbook) linksFrom(part string) (links []link, err error) {
	folder, name := path.Split(part)
	list := folder + "_rels/" + name + ".rels"
	if b.parts[partKey(list)] == nil {
		return nil, nil
	}
	err = b.scan(list, func(s *scanner) error {
		if s.isStart("Relationship") {
			target := s.attribute("Target")
			if !path.IsAbs(target) {
				target = path.Join(folder, target)
			}
			links = append(links, link{s.attribute("Id"), path.Base(s.attribute("Type")), target})
		}
		return nil
	})
	return links, err
}

func targets(links []link, kind string) (parts []string) {
	for _, l := range links {
		if l.kind == kind {
			parts = append(parts, l.target)
		}
	}
	return parts
}

func (b *workbook) readEntry(s *scanner) error {
	switch {
	case s.isStart("workbookPr"):
		b.date1904 = b.date1904 || isTrue(s.attribute("date1904"))
	case s.isStart("sheet"):
		id, state := s.attribute("id"), s.attribute("state")
		entry := sheetEntry{name: s.attribute("name"), hidden: state != "" && state != "visible"}
		if i := slices.IndexFunc(b.links, func(l link) bool { return l.id == id && l.kind == "worksheet" }); i >= 0 {
			entry.part = b.links[i].target
		}
		b.sheets = append(b.sheets, entry)
	}
	return nil
}

func isTrue(text string) bool { return text == "1" || text == "true" }

// choose returns the sheet of a name or, failing that, of a number from 1. Without either it is the first that is visible.
func (b *workbook) choose(name string) (sheetEntry, error) {
	tests := []func(sheetEntry) bool{
		func(s sheetEntry) bool { return s.name == name || name == "" && !s.hidden && s.part != "" },
		func(s sheetEntry) bool { return strings.EqualFold(strings.TrimSpace(s.name), strings.TrimSpace(name)) },
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(b.sheets) {
		tests = append(tests, func(s sheetEntry) bool { return s == b.sheets[number-1] })
	}
	for _, test := range tests {
		if i := slices.IndexFunc(b.sheets, test); i >= 0 && b.sheets[i].part != "" {
			return b.sheets[i], nil
		}
	}
	if len(b.sheets) == 0 {
		return sheetEntry{}, errNotWorkbook
	}
	return sheetEntry{}, fault.Request("there is no sheet of cells named %q: give --sheet one of %s", name, b.sheetNames())
}

func (b *workbook) sheetNames() string {
	names := make([]string, len(b.sheets))
	for i, sheet := range b.sheets {
		names[i] = strconv.Quote(sheet.name)
	}
	return strings.Join(names, ", ")
}

// An area is a range that Excel has formatted as a table, less any row of totals. Its rows count from 1.
type area struct{ header, last, width, totals int }

// tableOf returns a sheet's only formatted table, if that has a header.
func (b *workbook) tableOf(sheet sheetEntry) (found area, err error) {
	links, err := b.linksFrom(sheet.part)
	tables := targets(links, "table")
	if len(tables) != 1 {
		return area{}, err
	}
	err = b.scan(tables[0], func(s *scanner) error {
		if s.isStart("table") && s.depth == 1 && s.attribute("headerRowCount") != "0" {
			from, to, _ := strings.Cut(s.attribute("ref"), ":")
			left, top := parseReference([]byte(from))
			right, bottom := parseReference([]byte(to))
			totals := max(0, parseIndex([]byte(s.attribute("totalsRowCount"))))
			found = area{top, bottom - totals, right - left + 1, totals}
		}
		return nil
	})
	return found, err
}
