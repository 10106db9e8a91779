package tenon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/checkpoint"
	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/outlet"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

// A Stream says where the results of [Table.WriteStream] go, and how long to wait for rows.
type Stream struct {
	// Writer takes the rows as they come. Set either it or To.
	Writer io.Writer
	// To takes the rows in parts, each whole or not at all: a [Folder], or a topic of package kafka.
	To Destination
	// CommitEvery is the least time between parts. The default is a second.
	CommitEvery time.Duration
	// State names a folder from which a killed run resumes, with no row lost or repeated. It needs To, and no pipe as input.
	State string

	// Lateness is how far the watermark stays behind the newest time of the slowest input or partition.
	Lateness time.Duration
	// Idle, if set, goes on without an input or partition that has been quiet for that long.
	Idle time.Duration
	// A late row is [ErrExpectation], unless LateFile saves such rows or DropLate only counts them.
	LateFile string
	DropLate bool
	// An unreadable record or time is an error, unless UnreadableFile saves such records.
	UnreadableFile string
}

// A Destination takes a stream's results in parts.
type Destination = outlet.Destination

// Folder returns a folder of part files, in the format that its extension or [OutputFormat] says, or else CSV.
func Folder(path string) Destination { return outlet.Folder(path) }

// WriteStream runs a table that has a stream among its inputs, and writes each result once it is final.
// It returns when the inputs end or the context does.
//
// With a [Window] or [Within], results come as the watermark passes them. Without, the right table must be finite, and the left's rows are looked up in it.
func (t *Table) WriteStream(ctx context.Context, stream Stream, options ...RunOption) (result *Report, err error) {
	if err := stream.check(); err != nil {
		return nil, err
	}
	st := &streaming{Stream: stream, asides: map[string]*outlet.Aside{}}
	started := &Table{func(s *session) (table.Source, error) { return st.open(s, t) }}
	err = new(session).start(context.WithValue(ctx, streamingKey{}, st), started, options, func(s *session, source table.Source) error {
		result, err = st.execute(s, source)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (s Stream) check() error {
	switch {
	case (s.Writer == nil) == (s.To == nil):
		return fault.Request("a Stream needs one of Writer and To")
	case s.State != "" && s.To == nil:
		return fault.Request("--state needs an output that can be committed: name a folder or a Kafka topic with -o")
	case s.Lateness < 0 || s.Idle < 0 || s.CommitEvery < 0:
		return fault.Request("--lateness, --idle and --commit-every cannot be negative")
	case s.DropLate && s.LateFile != "":
		return fault.Request("late rows are either saved or dropped")
	}
	return nil
}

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

type streamingKey struct{}

// stream returns nil unless the session runs a stream.
func (s *session) stream() *streaming {
	st, _ := s.run.Context.Value(streamingKey{}).(*streaming)
	return st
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

func (st *streaming) openAsides(s *session) (err error) {
	if st.DropLate {
		st.control.Late = func(string, string, []byte) error { return nil }
	} else if st.control.Late, err = st.aside(s, st.LateFile); err != nil {
		return err
	}
	st.control.Unreadable, err = st.aside(s, st.UnreadableFile)
	st.control.KeepsRows = len(st.asides) > 0
	return err
}

func (st *streaming) aside(s *session, path string) (_ windowed.Aside, err error) {
	if path == "" {
		return nil, nil
	}
	if path = filepath.Clean(path); st.asides[path] == nil {
		var keep int64
		if st.committer != nil {
			keep = st.committer.State().Asides[path]
		}
		if st.isInput(s, path) {
			return nil, fault.Request("%s is an input, so rows cannot be set aside in it", path)
		}
		aside, err := outlet.OpenAside(path, keep)
		if err != nil {
			return nil, err
		}
		st.asides[path] = aside
		s.onClose(aside.Close)
	}
	return st.asides[path].Add, nil
}

func (st *streaming) isInput(s *session, path string) bool {
	inputs := slices.Clone(s.inputs)
	for _, source := range st.control.Inputs {
		inputs = append(inputs, source)
	}
	file, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(inputs, func(in table.Source) bool {
		other, err := os.Stat(in.Describe().Name)
		return err == nil && os.SameFile(file, other)
	})
}

func (st *streaming) flush(func() windowed.Progress) (err error) {
	for _, aside := range st.asides {
		err = errors.Join(err, aside.Flush())
	}
	return err
}
