package format

import (
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// maxPiece bounds the output that is put together at once.
const maxPiece = 4 << 20

// Lines writes a table as text, one line to a row.
type Lines struct {
	Want table.Want
	// Header goes in front of the first row, but not before the scan has yielded one or ended well.
	Header []byte
	// Finish, if set, completes the spelled rows, which are forced.
	Finish func(a *mem.Arena, rows vector.Vector) vector.Vector
	// Framing, if set, has in Open and Close what Finish and the line end add.
	Framing *table.Framing
}

type lineWriter struct {
	Lines
	out     io.Writer
	buffers *mem.Lender
}

// Write scans source. Workers put their lines together in parallel and queue them to be written in turn.
func (l Lines) Write(run *flow.Run, out io.Writer, source table.Source) error {
	writer := &lineWriter{Lines: l, out: out, buffers: mem.NewLender(run.Pool)}
	if l.Framing != nil {
		l.Framing.Of, l.Framing.Consume = source, writer.consumeFramed
	}
	if err := source.Scan(run, table.Scan{Wants: []table.Want{l.Want}, Framing: l.Framing}, writer.consume); err != nil {
		return err
	}
	return writer.write(nil)
}

func (l *lineWriter) consume(w *flow.Worker, batch table.Batch) error {
	a := w.Arena()
	defer w.Release(a)
	rows, err := vector.Force(a, batch.Vectors[0])
	if err != nil {
		return err
	}
	if l.Finish != nil {
		rows = l.Finish(a, rows)
	}
	return l.add(w, a, rows, batch.More)
}

func (l *lineWriter) add(w *flow.Worker, a *mem.Arena, rows vector.Vector, more bool) error {
	lines := vector.LayLines(a, rows, '\n')
	if n := rows.Len(); lines.Size() > maxPiece && n > 1 {
		// A large cell, repeated for many rows, can make a small batch into gigabytes.
		if err := l.add(w, a, vector.Take(a, rows, vector.Range(a, 0, n/2)), true); err != nil {
			return err
		}
		return l.add(w, a, vector.Take(a, rows, vector.Range(a, n/2, n)), more)
	}
	return l.queue(w, lines, more)
}

func (l *lineWriter) consumeFramed(w *flow.Worker, batch table.Batch) error {
	a := w.Arena()
	defer w.Release(a)
	return l.queue(w, vector.Lay(a, batch.Vectors[0]), batch.More)
}

func (l *lineWriter) queue(w *flow.Worker, lines vector.Layout, more bool) error {
	if lines.Size() == 0 {
		return nil
	}
	buffer := l.buffers.Borrow()
	piece := mem.Make[byte](buffer, lines.Size())
	lines.Stitch(piece)
	return w.Queue(more, max(len(piece), mem.FirstArenaBlock), func() error {
		defer l.buffers.Release(buffer)
		return l.write(piece)
	})
}

func (l *lineWriter) write(piece []byte) (err error) {
	for _, text := range [][]byte{l.Header, piece} {
		if len(text) > 0 && err == nil {
			_, err = l.out.Write(text)
		}
	}
	l.Header = nil
	return err
}
