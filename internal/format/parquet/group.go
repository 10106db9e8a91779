package parquet

import (
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/convert"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// An encodedGroup is a row group in memory. Its offsets count from the start of Data.
type encodedGroup struct {
	meta.Group
	*column.Buffer
	// task is the one that made it, and place counts the groups before it in the file.
	task  int64
	place int
}

// emptyGroup starts the data with the magic, which only a file's first group keeps.
// That also leaves no page at offset 0, which means that there is no such page.
func emptyGroup(buffer *column.Buffer) *encodedGroup {
	buffer.Data = buffer.Data[:0]
	buffer.Append([]byte(meta.Magic))
	return &encodedGroup{Buffer: buffer}
}

// shift moves the offsets of the chunks.
func (g *encodedGroup) shift(by int64) {
	for i := range g.Chunks {
		chunk := &g.Chunks[i].Chunk
		if chunk.DataOffset += by; chunk.DictionaryOffset > 0 {
			chunk.DictionaryOffset += by
		}
	}
}

// absorb puts the chunks of other behind those of g.
func (g *encodedGroup) absorb(other *encodedGroup) {
	other.shift(int64(len(g.Data) - len(meta.Magic)))
	g.Append(other.Data[len(meta.Magic):])
	g.Chunks, g.Bytes, g.Compressed = append(g.Chunks, other.Chunks...), g.Bytes+other.Bytes, g.Compressed+other.Compressed
}

// A shredder turns the columns of one batch into leaves.
type shredder struct {
	table.Batch
	schema *schema.Schema
	// The columns of a batch share what decodes them, so they are forced one at a time.
	forcing sync.Mutex
	repeats convert.Repeats
}

func (s *shredder) shred(a *mem.Arena, index int) ([]column.Column, error) {
	node := s.schema.Columns[index]
	v, err := s.force(a, index)
	if err != nil {
		return nil, err
	}
	leaves, err := convert.Shred(a, node, v)
	return leaves, writing(node.Field.Name, err)
}

func (s *shredder) force(a *mem.Arena, index int) (vector.Vector, error) {
	s.forcing.Lock()
	defer s.forcing.Unlock()
	force := vector.ForceOnce
	if s.More {
		force = vector.Force // the next batch may take other rows of the same column
	}
	v, err := force(a, s.Vectors[index])
	if err != nil {
		return nil, err
	}
	// Rows that forcing has made do not outlast the column.
	before, _ := s.Vectors[index].(vector.Taken)
	if taken, ok := v.(vector.Taken); ok && before.Len() > 0 && &before.Rows[0] == &taken.Rows[0] {
		v = s.repeats.Shorten(a, s.schema.Columns[index], taken)
	}
	return v, nil
}

func writing(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing column %q as Parquet: %w", name, err)
}

func (g *encodedGroup) addColumn(w *flow.Worker, s *shredder, index int) error {
	a := w.Arena()
	defer w.Release(a)
	node := s.schema.Columns[index]
	if stored := copyable(node, s.Vectors[index]); stored != nil {
		return stored.describe(g.copy(a, node, stored))
	}
	leaves, err := s.shred(a, index)
	for i := 0; err == nil && i < len(leaves); i++ {
		err = g.encode(w, s.schema.Leaves[node.First+i], leaves[i])
	}
	return err
}

func (g *encodedGroup) encode(w *flow.Worker, leaf *schema.Node, c column.Column) error {
	if err := w.Err(); err != nil {
		return err
	}
	a, scratch := w.Arena(), w.Arena()
	defer w.Release(a)
	defer w.Release(scratch)
	chunk, err := leaf.Type.Encode(a, scratch, g.Buffer, c)
	g.add(leaf, chunk)
	return writing(leaf.Path[0], err)
}

func (g *encodedGroup) add(leaf *schema.Node, chunk meta.Chunk) {
	chunk.Path = leaf.Path
	g.Chunks = append(g.Chunks, meta.ChunkEntry{Chunk: chunk})
	g.Bytes += chunk.Bytes
	g.Compressed += chunk.Compressed
}

// copyable returns where v is stored, if that is one whole chunk with the type,
// the compression and the statistics that encoding it for node would give.
func copyable(node *schema.Node, v vector.Vector) *storedColumn {
	deferred, ok := v.(*vector.Deferred)
	if !ok {
		return nil
	}
	c, ok := deferred.Origin.(*storedColumn)
	if !ok || !node.IsLeaf() || c.split != nil || c.endGroup-c.firstGroup > 1 {
		return nil
	}
	if c.node.Type != node.Type || !arrow.TypeEqual(c.node.Stored, node.Stored) || !arrow.TypeEqual(c.node.Shape, node.Shape) {
		return nil
	}
	stats := c.statistics(c.firstGroup, c.node.First)
	if c.chunk(c.firstGroup, c.node.First).Meta.Codec != column.Codec || !stats.Nulls.Valid || stats.Min == nil || stats.Max == nil {
		return nil
	}
	return c
}

func (g *encodedGroup) copy(a *mem.Arena, node *schema.Node, c *storedColumn) error {
	source := c.chunk(c.firstGroup, c.node.First)
	start := len(g.Data)
	source.Loaded = g.Extend(int(source.Meta.Compressed))
	if _, err := c.file.ReadAt(source.Loaded, source.Meta.Start()); err != nil {
		return err
	}
	chunk := *source.Meta
	chunk.Statistics = c.statistics(c.firstGroup, c.node.First)
	dictionaryBytes, err := source.Verify(a)
	chunk.DictionaryOffset, chunk.DataOffset = 0, int64(start+dictionaryBytes)
	if dictionaryBytes > 0 {
		chunk.DictionaryOffset = int64(start)
	}
	g.add(node, chunk)
	return err
}
