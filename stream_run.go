package tenon

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/tenon/tenon/internal/checkpoint"
	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/outlet"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

// streaming is what a session has besides when it runs a stream.
type streaming struct {
	Stream
	control   windowed.Control
	format    format.Format
	committer *checkpoint.Committer // nil for a Writer
	asides    map[string]*outlet.Aside
	// identity is what tells the request from others, in any form that encodes as JSON.
	identity []any

	// result is the last step that has a stream as input.
	result       table.Source
	windowed     *windowed.Stream
	windowedStep int
}

func (st *streaming) identify(part any) { st.identity = append(st.identity, part) }

// open connects first, since what a killed run committed decides where the inputs start.
func (st *streaming) open(s *session, t *Table) (_ table.Source, err error) {
	st.control = windowed.Control{Lateness: st.Lateness, Idle: st.Idle, Pause: st.flush}
	if st.To == nil {
		st.format, err = s.formats.ForOutput(s.outputFormat, "")
	} else {
		err = st.connect(s)
	}
	if err != nil {
		return nil, err
	}
	source, err := s.open(t)
	if err != nil {
		return nil, err
	}
	if !st.flows(source) {
		return nil, fault.Request("WriteStream needs an input from OpenStream, ReadStream, Follow or FromLog")
	}
	return st.arrivals(source)
}

func (st *streaming) connect(s *session) (err error) {
	name, path := s.outputFormat, st.To.Name()
	if _, ok := st.To.(outlet.Lines); ok {
		if name != "" && name != "jsonl" && name != "json" {
			return fault.Request("%s takes JSON records, not %s", path, name)
		}
		name, path = "jsonl", ""
	}
	if st.format, err = s.formats.ForOutput(name, path); err != nil {
		return err
	}
	options := outlet.Options{Extension: st.format.Extensions[0], Overwrite: s.overwrite}
	for _, text := range []string{name, path} {
		if plain, codec := compress.Split(text); codec != nil {
			options.Extension = st.format.Extensions[0] + text[len(plain):]
		}
	}
	if st.committer, err = checkpoint.Open(s.run.Context, st.State, st.To, options); err != nil {
		return err
	}
	s.onClose(st.committer.Close)
	st.control.Resume = st.committer.State().Progress
	return nil
}

func (st *streaming) execute(s *session, source table.Source) (*Report, error) {
	writeReports, err := st.prepareReports(s)
	if err != nil {
		return nil, err
	}
	if err := st.write(s, source); err != nil {
		return nil, err
	}
	r := s.report()
	if st.windowed != nil {
		steps := r.Steps()
		steps[st.windowedStep] = st.windowed.Report()
		*r = steps[len(steps)-1]
		r.Earlier = steps[:len(steps)-1]
	}
	r.Warnings = append(r.Warnings, st.control.Warnings()...)
	if err := writeReports(r); err != nil {
		return nil, err
	}
	return r, s.commit()
}

func (st *streaming) prepareReports(s *session) (func(*Report) error, error) {
	var files []io.Writer
	for _, path := range s.reportPaths {
		if _, err := s.reportWriter(path); err != nil {
			return nil, err
		}
		file, err := s.create(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if s.detailed {
		return nil, fault.Request("a stream has no detailed report: save it as .json")
	}
	return func(r *Report) error { return writeJSON(io.MultiWriter(files...), r) }, nil
}

func (st *streaming) write(s *session, source table.Source) error {
	s.write.Warn = s.warn
	if st.committer != nil {
		identity, err := json.Marshal([]any{st.identity, s.write.Delimiter})
		if err == nil {
			err = st.committer.Adopt(fmt.Sprintf("%x", sha256.Sum256(identity)))
		}
		if err != nil {
			return err
		}
	}
	if err := st.openAsides(s); err != nil {
		return err
	}
	if st.committer == nil {
		return st.format.Write(s.run, st.Writer, source, s.write)
	}
	cutter := &outlet.Cutter{Run: s.run, Source: source, Format: st.format, Options: s.write}
	return st.committer.Write(cutter, &st.control, st.asides, cmp.Or(st.CommitEvery, time.Second))
}
