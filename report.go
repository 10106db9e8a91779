package tenon

import (
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/internal/display"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/report/page"
	"github.com/tenon/tenon/internal/table"
)

// A Report says what a join matched, what it did not, and the likely reason:
// its Rows and Relationship, a [SideReport] for Left and Right, its Hints and
// Warnings, and the reports of any Earlier joins in the chain. Its String
// method gives the summary that the command prints. For a table that is not a
// join, only Warnings is set.
type Report = report.Report

// The parts of a [Report].
type (
	// A SideReport counts an input's Rows, and those Matched, Unmatched and with MissingKeys.
	SideReport = report.Side
	// A Hint is a likely reason for unmatched rows: its Kind, the Rows it concerns, Examples, and the Flag that mends it.
	Hint = report.Hint
	// Details has the Spread of matches per key, the worst Duplicates, and samples of the unmatched rows.
	Details = report.Details
	// A Sample is a few Rows as text, with the names of their Columns.
	Sample = report.Sample
)

// Detailed adds [Details] to the report, at some cost in time.
func Detailed() RunOption { return func(s *runSettings) { s.detailed = true } }

// ReportFile also saves the report, together with the result: as JSON or, if
// path ends in .html, as one self-contained page, which implies [Detailed].
func ReportFile(path string) RunOption {
	return func(s *runSettings) { s.reportPaths = append(s.reportPaths, path) }
}

// prepareReport starts the report's files, and returns the function that makes the report once the joins have run.
func (s *session) prepareReport() (func() (*Report, error), error) {
	var writers []func(*Report) error
	for _, path := range s.reportPaths {
		write, err := s.reportWriter(path)
		if err != nil {
			return nil, err
		}
		out, err := s.create(path)
		if err != nil {
			return nil, err
		}
		writers = append(writers, func(r *Report) error { return write(out, r) })
	}
	for _, st := range s.steps {
		st.join.Detailed = s.detailed
	}
	return func() (*Report, error) {
		r := s.report()
		for _, write := range writers {
			if err := write(r); err != nil {
				return nil, err
			}
		}
		return r, nil
	}, nil
}

func (s *session) reportWriter(path string) (func(io.Writer, *Report) error, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json", "":
		return writeJSON, nil
	case ".html", ".htm":
		s.detailed = true
		return page.Write, nil
	default:
		return nil, fault.Request("cannot tell what kind of report %s is: end its name in .json or .html", path)
	}
}

func writeJSON(w io.Writer, r *Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (s *session) report() *Report {
	if s.cluster != nil {
		return s.outcome.Report
	}
	if len(s.steps) == 0 {
		return &Report{Warnings: append(s.inputWarnings(), s.outputWarnings...)}
	}
	reports := make([]Report, len(s.steps))
	for i, st := range s.steps {
		if reports[i] = st.join.Report(); s.detailed {
			reports[i].Details.UnmatchedLeft, reports[i].Details.UnmatchedRight = st.samples[table.Left], st.samples[table.Right]
		}
	}
	last := reports[len(reports)-1]
	last.Earlier, last.Warnings = reports[:len(reports)-1], append(last.Warnings, s.outputWarnings...)
	return &last
}

func (s *session) sample(rows table.Source, into *Sample) error {
	const sampleRows = 10
	head, err := display.ReadHead(s.run, features.WithWKT(rows), sampleRows, "", display.OnlyHead)
	*into = Sample{Columns: head.Columns, Rows: head.Rows}
	return err
}
