package tenon

import (
	"context"
	"slices"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

// An Engine runs a table's work somewhere else. Package spark has one.
type Engine = remote.Engine

// RunOn has an engine do the work of [Table.WriteFile], [Table.Show], [Table.Explain],
// [Table.Schema] and [Table.PrintSchema]. Paths are then the engine's, except that of a [ReportFile].
func RunOn(engine Engine) RunOption { return func(s *runSettings) { s.engine = engine } }

func (s *session) startEngine() (err error) {
	if !s.runsAnywhere {
		return fault.Request("on a cluster, a result is written to a folder there (-o), shown in part, or explained: rows do not come back to this machine, and a stream does not run")
	}
	output := remote.Output{Path: s.outputPath, Format: s.outputFormat, Delimiter: s.write.Delimiter, Overwrite: s.overwrite}
	if s.cluster, err = s.engine.Start(s.run, remote.Settings{Formats: s.formats, Zone: s.zone, Output: output}); err != nil {
		return err
	}
	s.onClose(func() error {
		s.cluster.Close(context.WithoutCancel(s.run.Context))
		return nil
	})
	return nil
}

// anywhere marks a call as one that an engine can serve, and names any file that it writes.
func anywhere(outputPath string, options []RunOption) []RunOption {
	return append(slices.Clip(options), func(s *runSettings) { s.runsAnywhere, s.outputPath = true, outputPath })
}

func (s *session) openRemote(path string, settings readSettings) (table.Source, error) {
	source, err := s.cluster.Open(path, settings.Options, func(d table.Description) (format.Declared, error) { return s.declared(d, settings) })
	if err == nil {
		s.inputs = append(s.inputs, source)
	}
	return source, err
}

func (s *session) combineRemote(request plan.Request, settings joinSettings, inputs [2]table.Source) (_ table.Source, err error) {
	step := remote.Step{Inputs: inputs, Unmatched: settings.unmatched}
	if settings.timing.IsSet() {
		step.Plan, err = windowed.Plan(request, &settings.timing, describe(inputs))
	} else {
		step.Plan, err = plan.New(request, inputs[table.Left].Describe(), inputs[table.Right].Describe())
	}
	if err != nil {
		return nil, s.withNotes(err)
	}
	if settings.timing.Window != nil {
		j, err := windowed.New(step.Plan, settings.timing, inputs)
		if err != nil {
			return nil, err
		}
		step.Windows = j.Remote()
	}
	return s.cluster.Combine(step)
}

func (s *session) runRemote(result table.Source, job remote.Job) (err error) {
	job.NeedsReport, job.Detailed = len(s.reportPaths) > 0 || s.detailed, s.detailed
	s.outcome, err = s.cluster.Run(result, job)
	return err
}
