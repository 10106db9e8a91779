package outlet

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Cutter shows one long scan to a format as many short ones. The format
// writes each part on a goroutine and in a run of its own, so that what it allocates goes with the part.
type Cutter struct {
	Run     *flow.Run
	Source  table.Source
	Format  format.Format
	Options format.WriteOptions

	part *part
}

// A part is the table that the format sees.
type part struct {
	table.Source
	run     *flow.Run
	scan    table.Scan
	consume table.Consumer
	rows    atomic.Int64

	scanning      chan struct{}
	ended, result chan error
}

func (p *part) Survey(_ *flow.Run, columns []int) ([]value.Fits, error) {
	return p.Source.Survey(p.run, columns)
}

func (p *part) Scan(_ *flow.Run, scan table.Scan, consume table.Consumer) error {
	if p.consume != nil || scan.Again {
		return fault.Request("that format reads a table twice, so it cannot take a stream: write CSV, JSON Lines or Parquet")
	}
	p.scan, p.consume = scan, consume
	close(p.scanning)
	return <-p.ended
}

// Begin starts a part.
func (c *Cutter) Begin(out io.Writer) error {
	p := &part{Source: c.Source, run: c.Run, scanning: make(chan struct{}), ended: make(chan error, 1), result: make(chan error, 1)}
	go func() {
		p.result <- flow.Do(c.Run.Context, c.Run.Settings, func(run *flow.Run) error { return c.Format.Write(run, out, p, c.Options) })
	}()
	select {
	case <-p.scanning:
		c.part = p
		return nil
	case err := <-p.result:
		return err
	}
}

// Scan scans the source into the parts, the first of which has begun. Only while no batch is under way may one end and the next begin.
func (c *Cutter) Scan() error {
	return c.Source.Scan(c.Run, c.part.scan, func(w *flow.Worker, batch table.Batch) error {
		c.part.rows.Add(int64(batch.Rows))
		return c.part.consume(w, batch)
	})
}

// HasRows reports that the part is not empty.
func (c *Cutter) HasRows() bool { return c.part.rows.Load() > 0 }

// End completes the part.
func (c *Cutter) End() error { return c.end(nil) }

// Abandon stops the format, if a part is under way.
func (c *Cutter) Abandon() {
	if c.part != nil {
		_ = c.end(errors.New("the part is abandoned")) // that is also the error returned
	}
}

func (c *Cutter) end(cause error) error {
	p := c.part
	c.part = nil
	p.ended <- cause
	return <-p.result
}
