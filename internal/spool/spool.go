// Package spool sets batches of vectors aside in a private temporary file, and checks them on the way back.
package spool

import (
	"errors"
	"hash/crc32"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/scratch"
	"github.com/tenon/tenon/internal/vector"
)

// A File holds any number of blocks, so that a join needs few open files. It is created on first use.
type File struct {
	open func() (*scratch.File, error)
	used atomic.Bool
	end  atomic.Int64

	// The start of the file is in memory.
	pool *mem.Pool
	kept []byte
}

// NewFile returns a file in dir, or in the system's temporary folder if dir is empty.
func NewFile(dir string) *File {
	return &File{open: sync.OnceValues(func() (*scratch.File, error) { return scratch.Create(dir) })}
}

// Keep lets the first blocks stay in memory, up to that many bytes or 64 MB, for as long as pool is open.
func (f *File) Keep(pool *mem.Pool, bytes int64) {
	f.pool, f.kept = pool, mem.Reserve[byte](pool, int(min(bytes, 64<<20)))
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
	// Order and Rows are for the caller to fill in.
	Order int64
	Rows  int
	Bytes int

	offset   int64
	checksum uint32
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (f *File) isKept(block Block) bool { return block.offset+int64(block.Bytes) <= int64(len(f.kept)) }

// Write adds vectors of the given types, which may differ in length. Workers call it concurrently.
func (f *File) Write(a *mem.Arena, vectors []vector.Vector, types []arrow.DataType) (Block, error) {
	data, err := encode(a, vectors, types)
	if err != nil {
		return Block{}, err
	}
	block := Block{Bytes: len(data), offset: f.end.Add(int64(len(data))) - int64(len(data))}
	if f.isKept(block) {
		f.pool.Count(copy(f.kept[block.offset:], data))
		return block, nil
	}
	file, err := f.open()
	if err != nil {
		return Block{}, err
	}
	f.used.Store(true)
	block.checksum = checksum(data)
	_, err = file.WriteAt(data, block.offset)
	return block, err
}

// Read returns the vectors of a block.
func (f *File) Read(a *mem.Arena, block Block, types []arrow.DataType) ([]vector.Vector, error) {
	data := mem.Make[byte](a, block.Bytes)
	if f.isKept(block) {
		copy(data, f.kept[block.offset:])
		return decode(a, data, types)
	}
	file, err := f.open()
	if err != nil {
		return nil, err
	}
	if _, err := file.ReadAt(data, block.offset); err != nil {
		return nil, err
	}
	if checksum(data) != block.checksum {
		return nil, errors.New("a temporary file changed on disk: choose another folder with --temp-dir")
	}
	return decode(a, data, types)
}
