package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// Patience is how long an input may hold a stream up before the user is told.
const Patience = 5 * time.Second

func (s *Source) noticeOfWaiting() *time.Timer {
	return time.AfterFunc(Patience, func() {
		if s.run.Notice != nil {
			s.run.Notice("waiting for the first record of " + s.log.Name() + " to learn its columns; --names gives them in advance")
		}
	})
}

// fault returns the error of an unreadable record, or nil for a block of rows.
func (b *Block) fault() error {
	if b.Unreadable == nil {
		return nil
	}
	return Fault(b.Where(0), b.Unreadable)
}

// Fault says that a record stops the run.
func Fault(where string, err error) error {
	return fmt.Errorf("%s: %w; --unreadable FILE sets such records aside", where, err)
}

// A Queue has the blocks of one partition, a few ahead of whoever takes them.
type Queue struct {
	Name string
	// Live says that the rows arrive in their own time, and do not merely wait to be read.
	Live bool
	// IsPipe says that a writer is held up while the queue is full.
	IsPipe bool
	Blocks <-chan *Block
	// Err says why Blocks was closed. It is nil at the end of the input.
	Err error
}

// Start reads the wanted vectors of every partition, and signals arrived whenever a queue changes.
func (s *Source) Start(scan table.Scan, arrived chan<- struct{}) (queues []*Queue) {
	lines, isLines := s.log.(Lines)
	isPipe := isLines && !lines.IsFile()
	start := func(name string, read func(emit func(*Block) error) error) {
		blocks := make(chan *Block, 2)
		q := &Queue{Name: name, Live: isPipe || lines.Follow || s.log != nil && !isLines, IsPipe: isPipe, Blocks: blocks}
		queues = append(queues, q)
		emit := func(b *Block) error {
			select {
			case blocks <- b:
				signal(arrived)
				return nil
			case <-s.run.Context.Done():
				return context.Cause(s.run.Context)
			}
		}
		s.decoders.Go(func() {
			q.Err = flow.Guard(func() error { return read(emit) })
			close(blocks)
			signal(arrived)
		})
	}
	if s.ordinary != nil {
		start(s.described.Name, func(emit func(*Block) error) error { return s.readTable(scan, emit) })
		return queues
	}
	for _, p := range s.partitions {
		start(p.Name(), func(emit func(*Block) error) error {
			return s.newDecoder(s.alone(), p.Name(), scan, emit).decodeAll(p)
		})
	}
	return queues
}

func (d *decoder) decodeAll(p *partition) error {
	var text []byte
	for {
		var c Chunk
		open := true
		if len(p.ahead) > 0 {
			c, p.ahead[0], p.ahead = p.ahead[0], c, p.ahead[1:]
		} else {
			select {
			case c, open = <-p.chunks:
			case <-d.run.Context.Done():
				return context.Cause(d.run.Context)
			}
		}
		if !open && errors.Is(p.err, io.EOF) {
			return nil
		} else if !open {
			return p.err
		}
		// The lines of a pipe come in small pieces, and reading each as a file has a fixed cost.
		for text = append(text[:0], c.Text...); c.Offsets == nil && len(p.ahead) == 0 && len(p.chunks) > 0 && len(text) < ChunkBytes*3/4; {
			text = append(text, (<-p.chunks).Text...)
		}
		if err := d.decode(c, text, 0); err != nil {
			return err
		}
	}
}

// FromTable feeds a stream from an ordinary table.
func FromTable(run *flow.Run, source table.Source) *Source {
	s := newSource(run)
	s.adopt(source)
	return s
}

func (s *Source) adopt(source table.Source) {
	s.ordinary, s.described = source, source.Describe()
	s.described.Bytes, s.described.Schema.Fields = table.UnknownSize, append([]table.Field(nil), s.described.Schema.Fields...)
	for i, field := range s.described.Schema.Fields {
		s.described.Schema.Fields[i].Typing = min(field.Typing, table.Untyped)
	}
}

func (s *Source) readTable(scan table.Scan, emit func(*Block) error) error {
	ordinal := int64(1)
	err := s.ordinary.Scan(s.alone(), table.Scan{Wants: scan.Wants, KeepEmptyRows: scan.KeepEmptyRows}, func(w *flow.Worker, batch table.Batch) error {
		if batch.Rows == 0 {
			return nil
		}
		a := w.Arena()
		defer w.Release(a)
		b, err := keep(a, batch, scan.Wants)
		if err != nil {
			return err
		}
		b.ordinal, ordinal = ordinal, ordinal+int64(b.Rows)
		return emit(b)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = s.ordinary.Notes()
	return err
}

// Survey is never asked for a column, since none is Inferred.
func (*Source) Survey(_ *flow.Run, columns []int) ([]value.Fits, error) {
	return make([]value.Fits, len(columns)), nil
}

// Scan shows the first records, without using them up, to a condition that settles its types by them.
func (s *Source) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	switch {
	case s.ordinary != nil:
		return s.ordinary.Scan(run, scan, consume)
	case !scan.Again:
		return fault.Request("%s is a stream: it needs a window, or a finite table to be looked up in", s.described.Name)
	}
	seen := false
	show := func(p *partition, c Chunk) error {
		return s.newDecoder(s.alone(), p.Name(), scan, func(b *Block) error {
			if b.Unreadable != nil {
				return nil // the scan proper deals with it
			}
			seen = true
			return b.Deliver(run, 0, consume)
		}).decode(c, c.Text, 0)
	}
	for _, p := range s.partitions {
		for _, c := range p.ahead {
			if err := show(p, c); err != nil {
				return err
			}
		}
	}
	defer s.noticeOfWaiting().Stop()
	for !seen {
		p, c, err := s.lookAhead()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = show(p, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
