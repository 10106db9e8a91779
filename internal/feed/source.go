package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// Options say how to read a log.
type Options struct {
	catalog.Options
	Formats catalog.Catalog
	// Declare applies the user's types and null markers. Its first call is for the stream's own columns.
	Declare func(format.Reader) (table.Source, error)
	// Tolerant says that an unreadable record need not stop the run.
	Tolerant bool
	// Layout and From are set by a run that resumes.
	Layout *Layout
	From   []Position
}

// A Source is an input of a stream.
type Source struct {
	Options
	log        Log
	run        *flow.Run // whose context ends with Close
	stop       context.CancelFunc
	partitions []*partition
	described  table.Description
	// ordinary is set in place of partitions for what the ordinary readers take whole.
	ordinary table.Source
	closer   io.Closer
	laidOut  chan error
	arrived  chan struct{}
	decoders sync.WaitGroup

	mu     sync.Mutex
	notes  table.Notes
	padded bool
}

// waitingChunks is how many reads of a full pipe make a chunk of the best size.
const waitingChunks = 3

type partition struct {
	Partition
	chunks chan Chunk
	err    error // why chunks was closed
	// ahead has the chunks that were looked at before the scan.
	ahead []Chunk
}

// Open starts to read a log. It waits for no record: Ready does, so that no input holds up the opening of another.
func Open(run *flow.Run, log Log, options Options) (*Source, error) {
	s := newSource(run)
	s.log, s.Options = log, options
	partitions, err := log.Open(s.run.Context, options.From)
	if err != nil {
		s.stop()
		return nil, err
	}
	for _, p := range partitions {
		s.partitions = append(s.partitions, &partition{Partition: p, chunks: make(chan Chunk, waitingChunks)})
	}
	s.laidOut = make(chan error, 1)
	go func() { s.laidOut <- flow.Guard(s.begin) }()
	return s, nil
}

func newSource(run *flow.Run) *Source {
	ctx, stop := context.WithCancel(run.Context)
	return &Source{run: &flow.Run{Settings: run.Settings, Context: ctx, Pool: run.Pool}, stop: stop, arrived: make(chan struct{}, 1)}
}

// alone returns a run of one thread.
func (s *Source) alone() *flow.Run {
	run := &flow.Run{Settings: s.run.Settings, Context: s.run.Context, Pool: s.run.Pool}
	run.Threads, run.Progress = 1, nil
	return run
}

// begin learns the format and any header, and sets the partitions going. It may
// outlive the run, blocked in a read, so it uses none of the run's memory.
func (s *Source) begin() error {
	ctx := s.run.Context
	if p, ok := s.partitions[0].Partition.(*lineReader); ok {
		if err := s.beginLines(ctx, p); err != nil || s.Layout.Format == "" {
			context.AfterFunc(ctx, func() { _ = p.Close() }) // it was only read
			return err
		}
		p.quoting = s.Layout.quoting
	} else if s.Layout == nil {
		s.Layout = &Layout{Format: json.Lines.Name}
	}
	for _, p := range s.partitions {
		go func() {
			p.err = s.pump(ctx, p)
			close(p.chunks)
			signal(s.arrived)
		}()
	}
	return nil
}

func (s *Source) beginLines(ctx context.Context, p *lineReader) error {
	if s.Layout != nil && len(p.at.Begins) > 0 {
		return nil
	}
	const enough = 8 // to tell a format by
	for !p.ended && len(p.rest) < enough && bytes.IndexByte(p.rest, '\n') < 0 && (s.Format == "" || s.Names == nil) {
		if err := p.more(ctx); err != nil {
			return err
		}
	}
	if s.Layout = (&Layout{Format: s.lineFormat(p.Path, p.rest)}); s.Layout.Format == "" && p.Follow {
		return fault.Request("%s cannot be followed: only CSV and JSON Lines can, uncompressed and in UTF-8", p.Path)
	}
	if s.Layout.Format == "" || s.Layout.isJSON() {
		return nil
	}
	return s.readHeader(ctx, p)
}

func (s *Source) pump(ctx context.Context, p *partition) error {
	defer p.Close()
	for {
		c, err := p.Next(ctx)
		if err != nil {
			return err
		}
		select {
		case p.chunks <- c:
			signal(s.arrived)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// signal wakes whoever waits on c, which has room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Ready waits until the columns are known. It comes before any other method but Close.
func (s *Source) Ready() (err error) {
	if s.described.Name != "" {
		return nil
	}
	notice := s.noticeOfWaiting()
	defer notice.Stop()
	select {
	case err = <-s.laidOut:
	case <-s.run.Context.Done():
		err = context.Cause(s.run.Context)
	}
	if err != nil {
		return err
	}
	if s.Layout.Format == "" {
		return s.openWhole()
	}
	if err := s.awaitColumns(); err != nil {
		return err
	}
	declared, err := s.Declare(header{name: s.log.Name(), Layout: s.Layout})
	if err == nil {
		s.described = declared.Describe()
	}
	return err
}

func (s *Source) awaitColumns() error {
	if s.Layout.Columns == nil {
		for _, name := range s.Names {
			s.Layout.Columns = append(s.Layout.Columns, Column{Name: name})
		}
	}
	for s.Layout.Columns == nil {
		p, c, err := s.lookAhead()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s %w: it takes one object, or --names, to name the columns", s.log.Name(), input.ErrEmpty)
		}
		if err == nil {
			err = s.learnMembers(s.run.Context, c)
		}
		if err == nil && s.Layout.Columns == nil && !s.Tolerant {
			err = s.newDecoder(s.alone(), p.Name(), table.Scan{}, (*Block).fault).decode(c, c.Text, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lookAhead waits for a further chunk of any partition, and keeps it for the scan.
func (s *Source) lookAhead() (*partition, Chunk, error) {
	for {
		open := false
		for _, p := range s.partitions {
			select {
			case c, ok := <-p.chunks:
				if ok {
					p.ahead = append(p.ahead, c)
					return p, c, nil
				}
				if !errors.Is(p.err, io.EOF) {
					return nil, c, p.err
				}
			default:
				open = true
			}
		}
		if !open {
			return nil, Chunk{}, io.EOF
		}
		select {
		case <-s.arrived:
		case <-s.run.Context.Done():
			return nil, Chunk{}, context.Cause(s.run.Context)
		}
	}
}

// openWhole hands a file or pipe that is not plain lines to the ordinary readers.
func (s *Source) openWhole() error {
	p := s.partitions[0].Partition.(*lineReader)
	file := input.FromReader(s.run.Context, p.Path, io.MultiReader(bytes.NewReader(p.rest), p.Reader), s.run.TempDir)
	in, err := s.Formats.Open(s.run.Context, file, s.Options.Options)
	if err != nil {
		return err
	}
	s.closer = in
	source, err := s.Declare(in)
	if err == nil {
		s.adopt(source)
	}
	return err
}

// Reads reports that the source takes its lines from the same path or open file.
func (s *Source) Reads(lines Lines) bool {
	own, _ := s.log.(Lines)
	file, isFile := lines.Reader.(*os.File)
	return isFile && own.Reader == io.Reader(file) || lines.Reader == nil && own.Reader == nil && own.Path == lines.Path
}

// Describe describes the input. Its text stays text.
func (s *Source) Describe() table.Description { return s.described }

// Notes returns what the records so far had to put up with.
func (s *Source) Notes() table.Notes {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.notes
}

func (d *decoder) note(notes table.Notes) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.notes.EmptyRows += notes.EmptyRows; len(notes.Warnings) > 0 && !d.Layout.isJSON() && !d.padded {
		d.padded, d.notes.Warnings = true, append(d.notes.Warnings, d.name+": some rows are shorter than the header and were padded with missing values")
	}
}

// Close stops the reading.
func (s *Source) Close() error {
	s.stop()
	s.decoders.Wait()
	if s.closer == nil {
		return nil
	}
	return s.closer.Close()
}
