package tenon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/internal/atomicfile"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/table"
)

// A session is one call that does work: the inputs it opened and the files it will put in place.
type session struct {
	runSettings
	run *flow.Run
	// onlyDescribes says that no rows will be read.
	onlyDescribes bool

	// cluster is set if an engine does the work, and outcome is what came of that.
	cluster remote.Session
	outcome remote.Outcome
	// stream is set if the call is WriteStream.
	stream *streaming

	inputs  []table.Source
	steps   []*step
	closers []func() error
	files   []*atomicfile.File
	paths   []string
	// stale are files that would describe an output wrongly once it is replaced.
	stale []string

	mu             sync.Mutex
	outputWarnings []string
}

// A step is one join of a chain.
type step struct {
	join      *join.Join
	unmatched [2]string // paths
	samples   [2]Sample
}

// A job does something with a table once it is open.
type job func(s *session, source table.Source) error

func (s *session) start(ctx context.Context, t *Table, options []RunOption, work job) error {
	s.formats = builtInFormats()
	for _, option := range options {
		option(&s.runSettings)
	}
	if s.err != nil {
		return s.err
	}
	return flow.Do(ctx, s.flow, func(run *flow.Run) (err error) {
		s.run = run
		defer func() { err = errors.Join(err, s.close()) }()
		if s.engine != nil {
			if err := s.startEngine(); err != nil {
				return err
			}
		}
		source, err := s.open(t)
		if err != nil {
			return err
		}
		s.watchProgress()
		return work(s, source)
	})
}

// inspect opens t for a job that reads no rows.
func (t *Table) inspect(ctx context.Context, options []RunOption, work job) error {
	return (&session{onlyDescribes: true}).start(ctx, t, options, work)
}

// execute opens t for a job that scans it once, and then puts every file in place.
func (t *Table) execute(ctx context.Context, options []RunOption, work job) (*Report, error) {
	var result *Report
	err := new(session).start(ctx, t, options, func(s *session, source table.Source) error {
		finish, err := s.prepareReport()
		if err != nil {
			return err
		}
		drive, err := s.withUnmatched(func() error { return work(s, source) })
		if err != nil {
			return err
		}
		if err := drive(); err != nil {
			return err
		}
		if result, err = finish(); err != nil {
			return err
		}
		return s.commit()
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// withUnmatched returns drive wrapped in the writing of every step's unmatched rows.
func (s *session) withUnmatched(drive func() error) (func() error, error) {
	for _, st := range s.steps {
		for _, side := range table.Sides {
			if st.unmatched[side] != "" {
				write, err := s.fileWriter(st.unmatched[side], "")
				if err != nil {
					return nil, err
				}
				rows := st.join.Unmatched(side, drive)
				drive = func() error { return write(rows) }
			}
			if s.detailed {
				rows := st.join.Unmatched(side, drive)
				drive = func() error { return s.sample(rows, &st.samples[side]) }
			}
		}
	}
	return drive, nil
}

// create starts a file that appears only if the whole session succeeds.
func (s *session) create(path string) (io.Writer, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains(s.paths, absolute) && filepath.Dir(absolute) != "/dev" {
		return nil, fault.Request("%s is named for two outputs", path)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	s.files, s.paths = append(s.files, file), append(s.paths, absolute)
	return file, nil
}

func (s *session) commit() error {
	for _, file := range s.files {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	if err := context.Cause(s.run.Context); err != nil {
		return err
	}
	for _, path := range s.stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, file := range s.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) warn(warning string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.outputWarnings, warning) {
		s.outputWarnings = append(s.outputWarnings, warning)
	}
}

func (s *session) onClose(closer func() error) { s.closers = append(s.closers, closer) }

func (s *session) close() (err error) {
	for _, file := range s.files {
		file.Discard()
	}
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// withNotes adds what is odd about the inputs to an error about their columns, since it may be the cause.
func (s *session) withNotes(err error) error {
	if warnings := s.inputWarnings(); len(warnings) > 0 && errors.Is(err, ErrColumnDoesNotExist) {
		return fmt.Errorf("%w\n  %s", err, strings.Join(warnings, "\n  "))
	}
	return err
}

func (s *session) inputWarnings() []string {
	warnings := []string{}
	for _, in := range s.inputs {
		warnings = append(warnings, in.Notes().Warnings...)
	}
	return warnings
}

func (s *session) watchProgress() {
	if s.progress == nil {
		return
	}
	var mu sync.Mutex
	var done, total int64
	for _, in := range s.inputs {
		if size := in.Describe().Bytes; size == table.UnknownSize || total < 0 {
			total = table.UnknownSize
		} else {
			total += size
		}
	}
	size := total
	s.run.Progress = func(bytes int64) {
		mu.Lock()
		defer mu.Unlock()
		// Going past the total means that the inputs are being read once more.
		for done += bytes; size > 0 && done > total; {
			total += size
		}
		s.progress(done, total)
	}
}
