// Package feed turns inputs that may never end into blocks of rows.
//
//  1. A Log hands out whole lines as they arrive, partition by partition (lines.go for files and pipes).
//  2. The first lines fix the columns (layout.go).
//  3. Each chunk of lines is read as a small file by the ordinary readers. One
//     that fails is halved until the unreadable record stands alone (decode.go).
//  4. What the join wants of its rows is copied into a Block (block.go).
//
// An ordinary table can be fed in the same way (blocks.go).
package feed

import "context"

// A Log is an input of text records, such as a pipe or a Kafka topic.
type Log interface {
	// Name is what messages call the log.
	Name() string
	// Open starts each partition at its position, or at its beginning if from has none.
	Open(ctx context.Context, from []Position) ([]Partition, error)
}

// A Partition is a part of a Log with an order of its own.
type Partition interface {
	Name() string
	// Next waits for some records. It returns io.EOF if there will be no more.
	Next(ctx context.Context) (Chunk, error)
	Close() error
}

// A Position is where reading can start again. The zero value is the beginning.
type Position struct {
	// Offset counts the bytes of a file, or is one more than a record's offset.
	Offset int64
	// Lines counts the lines of a file before Offset.
	Lines int64 `json:",omitempty"`
	// Begins is the first few bytes at Offset, by which a file is known again.
	Begins []byte `json:",omitempty"`
}

// ChunkBytes is the size that suits a Chunk: the readers take it as one batch.
const ChunkBytes = 240 << 10

// A Chunk is whole records, each ending in a line feed.
type Chunk struct {
	Text  []byte
	Start Position
	// Offsets, if set, has the offset of each line. Otherwise lines are numbered on from Start.
	Offsets []int64
}

// number orders the lines of a partition, from 1. Its argument counts from 0 in the chunk.
func (c Chunk) number(line int) int64 {
	if c.Offsets != nil {
		return c.Offsets[line] + 1
	}
	return c.Start.Lines + int64(line) + 1
}
