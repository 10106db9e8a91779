package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/tenon/tenon"
)

// output is where the result and the report go.
type output struct {
	path string
	// formatted says that the user asked for a format, and so not for a preview.
	formatted bool
	quiet     bool
	// standard is the format of standard output, if the command's is not CSV.
	standard  string
	streaming streaming
}

func (r *request) addOutputFlags() {
	s := newSection(r.command, "Output")
	s.value("output,o", "write `FILE`, in the format of its extension (default: CSV on standard output, or a preview on a terminal)",
		func(path string) error {
			if r.output.path = path; path == "-" || path == os.Stdout.Name() {
				r.output.path, r.output.formatted = "", true
			}
			return nil
		})
	s.value("to", "write `FORMAT`, whatever the extension", func(name string) error {
		r.run, r.output.formatted = append(r.run, tenon.OutputFormat(name)), true
		return nil
	})
	s.value("out-delimiter", "separate CSV cells with `CHAR`, or tab", delimiter(func(d rune) {
		r.run, r.output.formatted = append(r.run, tenon.OutputDelimiter(d)), true
	}))
	s.value("out-sheet", "call the sheet that is written `NAME`", r.runValue(tenon.OutputSheet))
	s.toggle("overwrite", "replace a file even if it holds other sheets or layers, or with --spark a folder that is not empty", func() { r.run = append(r.run, tenon.Overwrite()) })
	s.value("unmatched-left", "save the left rows that match nothing to `FILE`", r.joinValue(tenon.UnmatchedLeft))
	s.value("unmatched-right", "save the right rows that match nothing to `FILE`", r.joinValue(tenon.UnmatchedRight))
	s.value("report", "save the report to `FILE`, ending in .json or .html", r.runValue(tenon.ReportFile))
	s.toggle("quiet,q", "print warnings only, not the summary", func() { r.output.quiet = true })
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (r *request) write(ctx context.Context, result *tenon.Table) error {
	if st := &r.output.streaming; st.on || st.needs != "" {
		return r.writeStream(ctx, result)
	}
	var report *tenon.Report
	var err error
	options, finish := r.withProgress()
	switch {
	case r.output.path != "":
		report, err = result.WriteFile(ctx, r.output.path, options...)
	case (isTerminal(os.Stdout) || r.spark != nil) && !r.output.formatted:
		report, err = result.Show(ctx, afterProgress{finish}, tenon.Layout{}, options...)
	default:
		options = append([]tenon.RunOption{tenon.OutputFormat(r.output.standard)}, options...)
		report, err = result.Write(ctx, r.stdout(), options...)
	}
	if finish(); err == nil {
		r.print(report)
	}
	return err
}

func (r *request) print(report *tenon.Report) {
	if r.output.quiet {
		fmt.Fprint(os.Stderr, report.WarningLines())
	} else {
		fmt.Fprint(os.Stderr, report)
	}
}

// stdout returns where rows go. If the run has files to save or checks to make, it carries on when nobody reads them.
func (r *request) stdout() io.Writer {
	if slices.ContainsFunc([]string{"unmatched-left", "unmatched-right", "report", "expect", "require-match", "max-rows"}, r.command.Flags().Changed) {
		return heedless{}
	}
	return os.Stdout
}

type heedless struct{}

func (heedless) Write(p []byte) (int, error) {
	if n, err := os.Stdout.Write(p); !isClosedPipe(err) {
		return n, err
	}
	return len(p), nil
}
