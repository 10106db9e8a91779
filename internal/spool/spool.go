// Package spool sets batches of vectors aside in a private temporary file, and checks them on the way back.
package spool

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/scratch"
	"github.com/tenon/tenon/internal/vector"
)

// A File holds any number of tables, so that a join needs few open files. It is created on first use.
type File struct {
	open func() (*scratch.File, error)
	used atomic.Bool
	end  atomic.Int64
}

// NewFile returns a file in dir, or in the system's temporary folder if dir is empty.
func NewFile(dir string) *File {
	return &File{open: sync.OnceValues(func() (*scratch.File, error) { return scratch.Create(dir) })}
}

// Close deletes the file.
func (f *File) Close() error {
	if !f.used.Load() {
		return nil
	}
	file, _ := f.open()
	return file.Close()
}

// A Block is one batch in a file.
type Block struct {
	// Order is the block's place in its table. Blocks of equal Order stay as they were added.
	Order int64
	Rows  int
	Bytes int

	offset   int64
	checksum uint32
}

// A Table is a list of batches with the same types.
type Table struct {
	file  *File
	types []arrow.DataType

	mu     sync.Mutex
	blocks []Block
}

// NewTable returns an empty table in f.
func (f *File) NewTable(types []arrow.DataType) *Table { return &Table{file: f, types: types} }

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Add writes a batch. Workers call it concurrently.
func (t *Table) Add(a *mem.Arena, order int64, rows int, vectors []vector.Vector) error {
	data, err := encode(a, vectors, t.types)
	if err != nil {
		return err
	}
	file, err := t.file.open()
	if err != nil {
		return err
	}
	t.file.used.Store(true)
	block := Block{order, rows, len(data), t.file.end.Add(int64(len(data))) - int64(len(data)), checksum(data)}
	if _, err := file.WriteAt(data, block.offset); err != nil {
		return fmt.Errorf("cannot write a temporary file (choose another folder with --temp-dir): %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.blocks = append(t.blocks, block)
	return nil
}

// Blocks returns the table's blocks in order, once all are added.
func (t *Table) Blocks() []Block {
	slices.SortStableFunc(t.blocks, func(a, b Block) int { return cmp.Compare(a.Order, b.Order) })
	return t.blocks
}

// Read returns the vectors of a block.
func (t *Table) Read(a *mem.Arena, block Block) ([]vector.Vector, error) {
	file, err := t.file.open()
	if err != nil {
		return nil, err
	}
	data := mem.Make[byte](a, block.Bytes)
	if _, err := file.ReadAt(data, block.offset); err != nil {
		return nil, fmt.Errorf("cannot read a temporary file: %w", err)
	}
	if checksum(data) != block.checksum {
		return nil, errors.New("a temporary file changed on disk: choose another folder with --temp-dir")
	}
	return decode(a, data, block.Rows, t.types)
}

// Scan reads each block in a task of its own.
func (t *Table) Scan(run *flow.Run, consume func(w *flow.Worker, rows int, vectors []vector.Vector) error) error {
	blocks := t.Blocks()
	return run.Ranges(len(blocks), 1, func(w *flow.Worker, i, _ int) error {
		a := w.Arena()
		defer w.Release(a)
		vectors, err := t.Read(a, blocks[i])
		if err != nil {
			return err
		}
		return consume(w, blocks[i].Rows, vectors)
	})
}
