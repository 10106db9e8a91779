// Package snappy reads and writes Snappy blocks where a Parquet page lets that
// be done faster than a general library does it: pages of short values are all
// short elements, and a loop that branches on each is mostly mispredicting.
package snappy

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/klauspost/compress/s2"
)

// The kinds of element, in the low bits of its tag.
const (
	literal = iota
	copy1
	copy2
)

// longestShortLiteral is the most that a tag can announce by itself.
const longestShortLiteral = 60

var errCorrupt = errors.New("the block is damaged")

// Bound returns the room that encoding n bytes needs.
func Bound(n int) int { return n + n/4 + 128 }

// Encode compresses any bytes into out, which has the Bound for them.
func Encode(out, src []byte) []byte { return s2.EncodeSnappy(out, src) }

// Store is Encode for bytes that are not worth compressing.
func Store(out, src []byte) []byte {
	return out[:appendLiteral(out, binary.PutUvarint(out, uint64(len(src))), src)]
}

func appendCopy(out []byte, d, length, offset int) int {
	if length < 12 && offset < 2048 {
		out[d], out[d+1] = byte(copy1|(length-4)<<2|offset>>8<<5), byte(offset)
		return d + 2
	}
	out[d], out[d+1], out[d+2] = byte(copy2|(length-1)<<2), byte(offset), byte(offset>>8)
	return d + 3
}

func appendLiteral(out []byte, d int, bytes []byte) int {
	switch n := len(bytes); {
	case n == 0:
		return d
	case n <= longestShortLiteral:
		out[d] = byte(n-1) << 2
	default:
		extra := (bits.Len(uint(n-1)) + 7) / 8
		out[d] = byte(longestShortLiteral-1+extra) << 2
		binary.LittleEndian.PutUint32(out[d+1:], uint32(n-1))
		d += extra
	}
	return d + 1 + copy(out[d+1:], bytes)
}
