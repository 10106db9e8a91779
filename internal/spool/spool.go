// Package spool sets batches of vectors aside in private temporary files, and checks them on the way back.
package spool

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A File holds any number of blocks, so that a join needs few open files. It is created on first use.
type File struct {
	pages
	common *Stream
}

// NewFile returns a file in dir, or in the system's temporary folder if dir is empty.
func NewFile(dir string) *File { return NewSharedFile(dir, 1) }

// NewSharedFile is NewFile for a file that several threads will keep busy.
func NewSharedFile(dir string, threads int) *File {
	f := &File{pages: pages{dir: dir, lanes: make([]lane, min(2*threads-1, mostLanes))}}
	f.common = f.NewStream()
	return f
}

// A Block is one batch in a file.
type Block struct {
	// Order is for the caller to fill in.
	Order int64
	Rows  int
	// Bytes is the size of the vectors in memory.
	Bytes int

	stream   *Stream
	offset   int64
	stored   uint32 // in words
	checksum uint32
}

func checksum(data []byte) uint32 { return uint32(xxh3.Hash(data)) }

// Write adds vectors of the given types as one block. Workers call it concurrently.
func (f *File) Write(a *mem.Arena, vectors []vector.Vector, types []arrow.DataType) (Block, error) {
	batch, err := NewBatch(a, vectors, types)
	if err != nil {
		return Block{}, err
	}
	return f.common.Write(a, batch, 0, batch.Rows)
}

// Read returns the vectors of a block.
func (*File) Read(a *mem.Arena, block Block, types []arrow.DataType) ([]vector.Vector, error) {
	return Read(a, []Block{block}, types)
}

// Read returns the rows of some blocks, one block after another.
func Read(a *mem.Arena, blocks []Block, types []arrow.DataType) ([]vector.Vector, error) {
	size := 0
	for _, block := range blocks {
		size += wordBytes * int(block.stored)
	}
	d := decoder{arena: a, data: mem.Make[byte](a, size), blocks: make([]blockReader, len(blocks))}
	at := 0
	for i, block := range blocks {
		data := d.data[at : at+wordBytes*int(block.stored)]
		if err := block.stream.readAt(data, block.offset); err != nil {
			return nil, err
		}
		if checksum(data) != block.checksum {
			return nil, errors.New("a temporary file changed on disk: choose another folder with --temp-dir")
		}
		d.blocks[i] = blockReader{at: at, first: d.rows, rows: block.Rows}
		at, d.rows = at+len(data), d.rows+block.Rows
	}
	return d.decode(types)
}

// AreFlat reports that blocks of these types can always be read together.
// Others may have dictionaries that are too large as one.
func AreFlat(types []arrow.DataType) bool {
	return !slices.ContainsFunc(types, func(t arrow.DataType) bool {
		return !vector.IsText(t) && vector.ByteWidth(t) == 0 && t.ID() != arrow.BOOL && t.ID() != arrow.NULL
	})
}
