package parquet

import (
	"io"
	"sync"

	"github.com/tenon/tenon/internal/format/parquet/meta"
)

// A fileWriter writes row groups in the order of their places, and then the footer.
type fileWriter struct {
	out    io.Writer
	footer *meta.Footer
	offset int64

	mu      sync.Mutex
	waiting map[int]*encodedGroup // by place
	err     error

	buffers sync.Mutex
	idle    [][]byte
}

func newFileWriter(out io.Writer, footer *meta.Footer) *fileWriter {
	return &fileWriter{out: out, footer: footer, waiting: map[int]*encodedGroup{}}
}

// newGroup returns an empty group. Its data starts with the magic, which only the first group keeps.
// That also leaves no page at offset 0, which means that there is no such page.
func (f *fileWriter) newGroup(rows int) *encodedGroup {
	g := &encodedGroup{Group: meta.Group{Rows: int64(rows)}}
	f.buffers.Lock()
	defer f.buffers.Unlock()
	if last := len(f.idle) - 1; last >= 0 {
		g.data, f.idle = f.idle[last], f.idle[:last]
	}
	g.data = append(g.data[:0], meta.Magic...)
	return g
}

// put writes a group, at once if those before it are written and otherwise with the last of them.
func (f *fileWriter) put(g *encodedGroup) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.waiting[g.place] = g
	for next := f.waiting[len(f.footer.Groups)]; next != nil && f.err == nil; next = f.waiting[len(f.footer.Groups)] {
		delete(f.waiting, next.place)
		f.err = f.write(next)
	}
	return f.err
}

func (f *fileWriter) write(g *encodedGroup) error {
	data := g.data
	if g.place > 0 {
		data = data[len(meta.Magic):]
	}
	f.offset += int64(len(data))
	shift := f.offset - int64(len(g.data))
	for i := range g.Chunks {
		chunk := &g.Chunks[i].Chunk
		if chunk.DataOffset += shift; chunk.DictionaryOffset > 0 {
			chunk.DictionaryOffset += shift
		}
	}
	g.Offset = g.Chunks[0].Chunk.Start()
	f.footer.Groups = append(f.footer.Groups, g.Group)
	f.footer.Rows += g.Rows
	_, err := f.out.Write(data)
	f.buffers.Lock()
	defer f.buffers.Unlock()
	f.idle = append(f.idle, g.data)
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
