package format

import (
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// maxPending bounds the output that a worker holds while it waits for its turn.
const maxPending = 8 << 20

// Lines writes a table as text, one line to a row.
type Lines struct {
	Want table.Want
	// Header goes in front of the first row, but not before the scan has yielded one or ended well.
	Header []byte
	// Finish, if set, completes the spelled rows, which are forced.
	Finish func(a *mem.Arena, rows vector.Vector) vector.Vector
}

type lineWriter struct {
	Lines
	out     io.Writer
	pending []pendingLines // by worker
}

type pendingLines struct {
	arena  *mem.Arena
	pieces [][]byte
	size   int
}

// Write scans source. Workers put their lines together in parallel and write them in turn.
func (l Lines) Write(run *flow.Run, out io.Writer, source table.Source) error {
	writer := &lineWriter{l, out, make([]pendingLines, run.Threads)}
	for i := range writer.pending {
		writer.pending[i].arena = mem.NewArena(run.Pool)
	}
	if err := source.Scan(run, table.Scan{Wants: []table.Want{l.Want}}, writer.consume); err != nil {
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
	if n := rows.Len(); lines.Size() > maxPending && n > 1 {
		// A large cell, repeated for many rows, can make a small batch into gigabytes.
		if err := l.add(w, a, vector.Take(a, rows, vector.Range(a, 0, n/2)), true); err != nil {
			return err
		}
		return l.add(w, a, vector.Take(a, rows, vector.Range(a, n/2, n)), more)
	}
	p := &l.pending[w.ID]
	if lines.Size() > 0 {
		piece := mem.Make[byte](p.arena, lines.Size())
		lines.Stitch(piece)
		p.pieces, p.size = append(p.pieces, piece), p.size+len(piece)
	}
	if p.size == 0 || more && p.size < maxPending && !w.HasTurn() {
		return nil
	}
	err := w.InTurn(more, func() error { return l.write(p.pieces) })
	p.pieces, p.size = p.pieces[:0], 0
	p.arena.Reset()
	return err
}

func (l *lineWriter) write(pieces [][]byte) error {
	if len(l.Header) > 0 {
		pieces, l.Header = append([][]byte{l.Header}, pieces...), nil
	}
	for _, piece := range pieces {
		if _, err := l.out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
