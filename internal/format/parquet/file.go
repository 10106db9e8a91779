package parquet

import (
	"io"
	"sync"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/mem"
)

// backlog is how many groups may wait for a slow disk before the workers do.
const backlog = 2

// A fileWriter writes row groups in the order of their places, and then the footer.
type fileWriter struct {
	pool   *mem.Pool
	out    io.Writer
	footer *meta.Footer
	offset int64

	mu      sync.Mutex
	changed sync.Cond
	waiting map[int]*encodedGroup // by place
	written int
	// busy says that some worker is writing, and so owns the footer and the offset.
	busy bool
	idle []*column.Buffer
	err  error
}

func newFileWriter(pool *mem.Pool, out io.Writer, footer *meta.Footer) *fileWriter {
	f := &fileWriter{pool: pool, out: out, footer: footer, waiting: map[int]*encodedGroup{}}
	f.changed.L = &f.mu
	return f
}

// cellBytes is about what a cell takes in the file.
const cellBytes = 4

func (f *fileWriter) newGroup(rows int) (g *encodedGroup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if last := len(f.idle) - 1; last >= 0 {
		g, f.idle = emptyGroup(f.idle[last]), f.idle[:last]
	} else {
		g = emptyGroup(column.NewBuffer(f.pool, min(rows*len(f.footer.ColumnOrders), groupCells)*cellBytes))
	}
	g.Rows = int64(rows)
	return g
}

// put has a group written. If another worker is writing, or has yet to bring an
// earlier group, it is left to that worker, unless too many are waiting already.
func (f *fileWriter) put(g *encodedGroup) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.waiting[g.place] = g
	for f.busy && len(f.waiting) > backlog {
		f.changed.Wait()
	}
	for !f.busy && f.err == nil && f.waiting[f.written] != nil {
		next := f.waiting[f.written]
		delete(f.waiting, f.written)
		f.busy = true
		f.mu.Unlock()
		err := flow.Guard(func() error { return f.write(next) })
		f.mu.Lock()
		f.busy, f.err, f.written, f.idle = false, err, f.written+1, append(f.idle, next.Buffer)
		f.changed.Broadcast()
	}
	return f.err
}

func (f *fileWriter) write(g *encodedGroup) error {
	data := g.Data
	if g.place > 0 {
		data = data[len(meta.Magic):]
	}
	f.offset += int64(len(data))
	g.shift(f.offset - int64(len(g.Data)))
	g.Offset = g.Chunks[0].Chunk.Start()
	f.footer.Groups = append(f.footer.Groups, g.Group)
	f.footer.Rows += g.Rows
	_, err := f.out.Write(data)
	return err
}

func (f *fileWriter) close() error {
	trailer, err := f.footer.Trailer()
	if err != nil {
		return err
	}
	if f.offset == 0 {
		trailer = append([]byte(meta.Magic), trailer...)
	}
	_, err = f.out.Write(trailer)
	return err
}
