package tenon

import (
	"context"
	"io"
	"os"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format/csv"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/table"
)

// WriteFile writes the table to a file, in the format that its extension says.
// A further .gz or .zst compresses a text format.
// The file appears whole or not at all, and one that it replaces survives a failure.
func (t *Table) WriteFile(ctx context.Context, path string, options ...RunOption) (*Report, error) {
	return t.execute(ctx, anywhere(path, options), func(s *session, source table.Source) error {
		if s.cluster != nil {
			return s.runRemote(source, remote.Job{Action: remote.Write})
		}
		write, err := s.fileWriter(path, s.outputFormat)
		if err != nil {
			return err
		}
		return write(source)
	})
}

// Write writes the table to w, as CSV unless [OutputFormat] says otherwise. After an error, w may hold part of it.
func (t *Table) Write(ctx context.Context, w io.Writer, options ...RunOption) (*Report, error) {
	return t.execute(ctx, options, func(s *session, source table.Source) error {
		f, err := s.formats.ForOutput(s.outputFormat, "")
		if err != nil {
			return err
		}
		s.write.Warn = s.warn
		return f.Write(s.run, w, source, s.write)
	})
}

// fileWriter starts a file and returns the function that writes a table to it.
func (s *session) fileWriter(path, formatName string) (func(table.Source) error, error) {
	f, err := s.formats.ForOutput(formatName, path)
	if err != nil {
		return nil, err
	}
	out, err := s.create(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !s.overwrite {
		if old, err := s.formats.ForOutput("", path); err == nil && old.HasLayers && old.Name != f.Name {
			return nil, fault.Request("%s may hold several layers or sheets, which %s in its place would lose: write to another file, or pass --overwrite", path, f.Name)
		}
		out = catalog.Replacement{Writer: out, Path: path}
	}
	options := s.write
	if path != s.outputPath && f.Name == csv.TSV.Name {
		options.Delimiter = 0 // it was chosen for the result, and this file's name says tabs
	}
	options.Path, options.Files, options.Warn = path, siblings{s}, s.warn
	return func(source table.Source) error { return f.Write(s.run, out, source, options) }, nil
}

// siblings are the further files of an output.
type siblings struct{ *session }

func (s siblings) Create(path string) (io.Writer, error) { return s.create(path) }
func (s siblings) Remove(path string)                    { s.stale = append(s.stale, path) }
