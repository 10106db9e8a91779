package column

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// The delta encoding stores each integer's distance from the one before, less
// the block's least distance, in as few bits as its miniblock needs.
const (
	deltaBlock      = 512
	deltaMiniblocks = 4
	miniblock       = deltaBlock / deltaMiniblocks
)

var errDelta = meta.Corrupt("a delta-encoded page does not add up")

// A cursor reads varints. After a failure it is empty and returns zeros.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) uvarint() uint64 {
	value, used := binary.Uvarint(c.data)
	c.take(max(used, 0))
	c.failed = c.failed || used <= 0
	return value
}

func (c *cursor) varint() uint64 {
	zigzag := c.uvarint()
	return zigzag>>1 ^ -(zigzag & 1)
}

func (c *cursor) take(n int) (taken []byte) {
	if n > len(c.data) {
		c.data, c.failed = nil, true
		return nil
	}
	taken, c.data = c.data[:n], c.data[n:]
	return taken
}

// decodeDelta returns n integers and the bytes behind them.
func decodeDelta[T uint32 | uint64](a *mem.Arena, data []byte, n int) (values []T, rest []byte, err error) {
	c := cursor{data: data}
	block, miniblocks, total, last := c.uvarint(), c.uvarint(), c.uvarint(), T(c.varint())
	if c.failed || total != uint64(n) || block > 1<<24 || miniblocks == 0 || block < miniblocks || block/miniblocks%8 != 0 {
		return nil, nil, errDelta
	}
	values = mem.Make[T](a, n)
	values[0] = last
	size := int(block / miniblocks)
	for out := values[1:]; len(out) > 0; {
		least := T(c.varint())
		for _, width := range c.take(int(miniblocks)) {
			if len(out) == 0 {
				break
			}
			packed, deltas := c.take(size/8*int(width)), out[:min(size, len(out))]
			if c.failed || int(width) > 8*mem.SizeOf[T]() {
				return nil, nil, errDelta
			}
			unpack(deltas, packed, int(width))
			for i, delta := range deltas {
				last += least + delta
				deltas[i] = last
			}
			out = out[len(deltas):]
		}
		if c.failed {
			return nil, nil, errDelta
		}
	}
	return values, c.data, nil
}

// deltaBound is the most that appendDelta adds for values of a size.
func deltaBound(n, size int) int { return (n/deltaBlock + 1) * (deltaBlock*size + 48) }

// appendDelta adds values to out, which has room for them.
func appendDelta[T uint32 | uint64](out []byte, values []T) []byte {
	out = binary.AppendUvarint(binary.AppendUvarint(out, deltaBlock), deltaMiniblocks)
	out = binary.AppendUvarint(out, uint64(len(values)))
	if len(values) == 0 {
		return binary.AppendVarint(out, 0)
	}
	out = binary.AppendVarint(out, signed(values[0]))
	var deltas [deltaBlock]T
	for ; len(values) > 1; values = values[min(deltaBlock, len(values)-1):] {
		n := min(deltaBlock, len(values)-1)
		least, widths := differences(deltas[:n], values[:n+1])
		clear(deltas[n:])
		out = append(binary.AppendVarint(out, least), widths[:]...)
		for i := 0; i*miniblock < n; i++ {
			out = appendPacked(out, deltas[i*miniblock:][:miniblock], int(widths[i]))
		}
	}
	return out
}

// differences fills deltas with the steps between values, less the least step, and returns the bits that each miniblock needs.
func differences[T uint32 | uint64](deltas, values []T) (least int64, widths [deltaMiniblocks]byte) {
	loops.Steps(deltas, values, 0)
	low, _ := loops.Extremes(deltas, signBit[T]())
	loops.Steps(deltas, values, low)
	for i := 0; i*miniblock < len(deltas); i++ {
		_, greatest := loops.Extremes(deltas[i*miniblock:min(len(deltas), (i+1)*miniblock)], 0)
		widths[i] = byte(bits.Len64(uint64(greatest)))
	}
	return signed(low), widths
}

func signed[T uint32 | uint64](value T) int64 {
	if uint64(^T(0)) == math.MaxUint32 {
		return int64(int32(value))
	}
	return int64(value)
}

// decodeDeltaLengths reads all the lengths and then all the bytes.
func decodeDeltaLengths(a *mem.Arena, data []byte, n int) (vector.Text, error) {
	lengths, data, err := decodeDelta[uint32](a, data, n)
	if err != nil {
		return vector.Text{}, err
	}
	text, at := vector.Text{Data: data, Spans: mem.Make[kernel.Span](a, n)}, 0
	for i, length := range lengths {
		if err := checkCell(length, len(data)-at); err != nil {
			return vector.Text{}, err
		}
		text.Spans[i] = kernel.NewSpan(at, int(length))
		at += int(length)
	}
	return text, nil
}

// decodeDeltaPrefixes reads values that each begin with some bytes of the one before.
func decodeDeltaPrefixes(a *mem.Arena, data []byte, n int) (vector.Text, error) {
	prefixes, data, err := decodeDelta[uint32](a, data, n)
	if err != nil {
		return vector.Text{}, err
	}
	suffixes, err := decodeDeltaLengths(a, data, n)
	if err != nil {
		return vector.Text{}, err
	}
	var size, length int64
	for i, prefix := range prefixes {
		if int64(prefix) > length {
			return vector.Text{}, errDelta
		}
		length = int64(prefix) + int64(suffixes.Spans[i].Len())
		if size += length; size > math.MaxInt32 || length > kernel.MaxSpan {
			return vector.Text{}, errDelta
		}
	}
	text := vector.Text{Data: mem.Make[byte](a, int(size))[:0], Spans: suffixes.Spans}
	last := 0
	for i, prefix := range prefixes {
		at := len(text.Data)
		text.Data = append(append(text.Data, text.Data[last:last+int(prefix)]...), suffixes.At(i)...)
		text.Spans[i], last = kernel.NewSpan(at, len(text.Data)-at), at
	}
	return text, nil
}
