// Package page writes a report as one HTML page that needs no script and no network.
package page

import (
	_ "embed" // for the template and its style
	"html/template"
	"io"

	"github.com/tenon/tenon/internal/report"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// Write writes the page of a report and of its earlier steps.
func Write(w io.Writer, r *report.Report) error {
	// Parsing here, and not on start-up, costs nothing to the runs that write no page.
	t, err := template.New("page").Funcs(template.FuncMap{
		"number": report.Number, "rows": report.Rows, "percent": percent, "reveal": reveal, "line": line, "differences": differences,
	}).Parse(markup)
	if err != nil {
		return err
	}
	v := view{Style: template.CSS(style)}
	for i, s := range r.Steps() {
		v.Steps = append(v.Steps, step{s, i + 1})
	}
	return t.Execute(w, v)
}
