// Package remote says what an engine that runs plans elsewhere must provide.
// It lets the root package drive such an engine without importing one.
package remote

import (
	"context"
	"time"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/display"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/window"
)

// An Engine starts a session for each call that does work.
type Engine interface {
	Start(run *flow.Run, settings Settings) (Session, error)
}

// Settings are what is known of a call before its tables are opened.
type Settings struct {
	Formats catalog.Catalog
	Zone    *time.Location
	Output  Output
}

// An Output is where and how a result is written. Its Path may be empty.
type Output struct {
	Path, Format string
	Delimiter    byte
	Overwrite    bool
}

// A Session makes tables that can be described and surveyed, but not scanned.
type Session interface {
	// Open calls declare once it knows the table's columns.
	Open(path string, options catalog.Options, declare func(table.Description) (format.Declared, error)) (table.Source, error)
	Combine(step Step) (table.Source, error)
	// Run checks every step's guards, and then does the job.
	Run(result table.Source, job Job) (Outcome, error)
	// Close is given a context that outlives the run's.
	Close(ctx context.Context)
}

// A Step is one join of a chain.
type Step struct {
	Plan   *plan.Plan
	Inputs [2]table.Source
	// Windows is nil unless rows meet only within windows.
	Windows *Windows
	// Unmatched has the paths at which to save each side's unmatched rows, if any.
	Unmatched [2]string
}

// Windows says how a step's rows are placed in time.
type Windows struct {
	Scheme window.Scheme
	// Columns hold each side's times.
	Columns [2]int
	// Plan is the step's, with the bounds in front. They are the two columns after each input's last.
	Plan *plan.Plan
}

// An Action is what to do with a result.
type Action uint8

// The actions.
const (
	Write Action = iota
	Preview
	Explain
)

// A Job is an action with its details.
type Job struct {
	Action Action
	// Rows is the size of a preview.
	Rows int
	// NeedsReport overrides an engine's own choice to make none.
	NeedsReport, Detailed bool
}

// An Outcome is what came of a job.
type Outcome struct {
	// Report has only warnings if no rows were counted.
	Report *report.Report
	Head   display.Head
	// Program is what the engine would run, for Explain.
	Program string
}
