package parquet

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// A reader is an opened file.
type reader struct {
	name   string
	file   *io.SectionReader
	footer *meta.Footer
	schema *schema.Schema
}

func open(_ context.Context, file *input.File, _ format.ReadOptions) (format.Reader, error) {
	random, err := file.Random()
	if err != nil {
		return nil, err
	}
	r := &reader{name: file.Name, file: random}
	if err := flow.Guard(r.readFooter); err != nil {
		return nil, input.Describe(r.name, err)
	}
	return r, nil
}

func (r *reader) readFooter() (err error) {
	if r.footer, err = meta.ReadFooter(r.file); err != nil {
		return err
	}
	if r.schema, err = schema.Read(r.footer); err != nil {
		return err
	}
	for i := range r.footer.Groups {
		if err := r.checkGroup(&r.footer.Groups[i]); err != nil {
			return fmt.Errorf("row group %d: %w", i+1, err)
		}
	}
	return nil
}

// checkGroup lets the rest of the reader trust a group's counts and offsets.
func (r *reader) checkGroup(group *meta.Group) error {
	if group.Rows == 0 && len(group.Chunks) == 0 {
		return nil
	}
	if group.Rows < 0 || len(group.Chunks) != len(r.schema.Leaves) || len(group.Chunks) == 0 {
		return meta.Corrupt("its columns are not those of the schema")
	}
	for i, leaf := range r.schema.Leaves {
		entry := &group.Chunks[i]
		chunk := &entry.Chunk
		switch {
		case entry.Encryption.Valid:
			return meta.ErrEncrypted
		case entry.OtherFile != "":
			return fmt.Errorf("its data is in another file, %q: read that one", entry.OtherFile)
		case chunk.Physical != leaf.Type.Physical:
			return meta.Corrupt("%q has not the type that the schema states", leaf.Path[0])
		case chunk.Entries < group.Rows || chunk.Entries > group.Rows && (leaf.Rep == 0 || group.Rows == 0):
			return meta.Corrupt("%q has %d values for %d rows", leaf.Path[0], chunk.Entries, group.Rows)
		case chunk.Start() < 0 || chunk.Compressed < 0 || chunk.Compressed > r.file.Size()-chunk.Start():
			return meta.Corrupt("%q lies outside the file", leaf.Path[0])
		case chunk.Entries/math.MaxInt32 > chunk.Compressed || chunk.Bytes < 0:
			return meta.Corrupt("%q states an impossible size", leaf.Path[0])
		}
	}
	return nil
}

func (r *reader) Describe() table.Description {
	d := table.Description{Name: r.name, Schema: table.FromArrow(r.schema.Arrow())}
	for _, group := range r.footer.Groups {
		for i := range group.Chunks {
			d.Bytes += decodedSize(&group.Chunks[i].Chunk, 8)
		}
	}
	return d
}

// decodedSize estimates the memory of a chunk whose entries each take at least entryBytes.
func decodedSize(chunk *meta.Chunk, entryBytes int64) int64 {
	const beyondReason = 1 << 40
	return max(min(chunk.Bytes, beyondReason), entryBytes*min(chunk.Entries, beyondReason))
}

func (*reader) Notes() format.Notes { return format.Notes{} }

func (r *reader) chunk(group, leaf int) column.Chunk {
	return column.Chunk{Type: r.schema.Leaves[leaf].Type, Meta: &r.footer.Groups[group].Chunks[leaf].Chunk, File: r.file}
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	pool := run.Pool.Child()
	defer pool.Close()
	s := newScan(r, run, request, pool)
	return run.Each(func() (flow.Task, error) {
		p := s.next()
		if p == nil {
			return nil, nil
		}
		p.rowNumbers = s.numbers(p.rows)
		return func(w *flow.Worker) error { return p.deliver(w, consume) }, nil
	})
}
