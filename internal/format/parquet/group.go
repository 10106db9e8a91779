package parquet

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/convert"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// An encodedGroup is a row group in memory. Its offsets count from the start of data.
type encodedGroup struct {
	meta.Group
	data []byte
	// task is the one that made it, and place counts the groups before it in the file.
	task  int64
	place int
}

func shred(a *mem.Arena, node *schema.Node, v vector.Vector) ([]column.Column, error) {
	v, err := vector.Force(a, v)
	if err != nil {
		return nil, err
	}
	leaves, err := convert.Shred(a, node, v)
	return leaves, writing(node.Field.Name, err)
}

func writing(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing column %q as Parquet: %w", name, err)
}

func (g *encodedGroup) addColumn(w *flow.Worker, a *mem.Arena, s *schema.Schema, node *schema.Node, v vector.Vector) error {
	if stored := copyable(node, v); stored != nil {
		return stored.describe(g.copy(a, node, stored))
	}
	leaves, err := shred(a, node, v)
	for i := 0; err == nil && i < len(leaves); i++ {
		err = g.encode(w, s.Leaves[node.First+i], leaves[i])
	}
	return err
}

func (g *encodedGroup) encode(w *flow.Worker, leaf *schema.Node, c column.Column) (err error) {
	if err := w.Err(); err != nil {
		return err
	}
	a, scratch := w.Arena(), w.Arena()
	defer w.Release(a)
	defer w.Release(scratch)
	var chunk meta.Chunk
	g.data, chunk, err = leaf.Type.Encode(a, scratch, g.data, c)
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
	start, size := len(g.data), int(source.Meta.Compressed)
	g.data = slices.Grow(g.data, size)[:start+size]
	source.Loaded = g.data[start:]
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
