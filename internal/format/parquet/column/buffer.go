package column

import "github.com/tenon/tenon/internal/mem"

// A Buffer is encoded pages. It grows without being copied or leaving garbage.
type Buffer struct {
	Data   []byte
	region *mem.Region[byte]
}

// NewBuffer returns an empty buffer that expects so many bytes, and lasts until pool is closed.
func NewBuffer(pool *mem.Pool, expected int) *Buffer {
	region := mem.NewRegion[byte](pool)
	return &Buffer{region.First(expected)[:0], region}
}

// Extend adds n bytes with arbitrary contents and returns them. Data may move.
func (b *Buffer) Extend(n int) []byte {
	b.Data = b.region.First(len(b.Data) + n)
	return b.Data[len(b.Data)-n:]
}

// Append adds a copy of data.
func (b *Buffer) Append(data []byte) { copy(b.Extend(len(data)), data) }
