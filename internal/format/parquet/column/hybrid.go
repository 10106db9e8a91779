package column

import (
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/bitpack"

	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/mem"
)

// The hybrid encoding holds levels and dictionary indexes as a mix of repeated
// values and bit-packed groups of eight. Its data must have mem.Slack behind it.

// shortestRepeat is the run from which a repeat is shorter than packing even single bits.
const shortestRepeat = 32

var errShortPage = meta.Corrupt("a page holds fewer values than its header states")

func decodeHybrid(out []uint32, data []byte, width int) error {
	if width > 32 {
		return meta.Corrupt("a bit width of %d", width)
	}
	for len(out) > 0 {
		header, used := binary.Uvarint(data)
		if used <= 0 {
			return errShortPage
		}
		data = data[used:]
		n, size := int(min(header>>1, uint64(len(out)))), (width+7)/8
		if header&1 == 1 {
			n = min(8*n, len(out))
			size = (n*width + 7) / 8
		}
		if size > len(data) {
			return errShortPage
		}
		if header&1 == 1 {
			unpack(out[:n], data, width)
		} else {
			fill(out[:n], binary.LittleEndian.Uint32(data[:4])&uint32(1<<(8*size)-1))
		}
		out, data = out[n:], data[size:]
	}
	return nil
}

func unpack[T uint32 | uint64](out []T, data []byte, width int) {
	if width == 0 || len(out) == 0 {
		clear(out)
		return
	}
	bitpack.Unpack(out, data, uint(width))
}

// appendPacked packs values, and zeros up to a multiple of eight. out has room for them.
func appendPacked[T uint32 | uint64](out []byte, values []T, width int) []byte {
	if width == 0 {
		return out
	}
	whole := len(values) &^ 7
	end := len(out) + whole/8*width
	bitpack.Pack(out[len(out):end], values[:whole], uint(width))
	if whole == len(values) {
		return out[:end]
	}
	var last [8]T
	copy(last[:], values[whole:])
	return appendPacked(out[:end], last[:], width)
}

// hybridBound is the most that appendHybrid adds.
func hybridBound(n, width int) int { return (n/8+1)*(width+4) + 16 }

func appendHybrid(out []byte, values []uint32, width int) []byte {
	packedFrom := 0
	for at := 0; at+shortestRepeat <= len(values); {
		value, end := values[at], at+1
		if values[at+shortestRepeat-1] == value {
			for end < len(values) && values[end] == value {
				end++
			}
		}
		if end-at < shortestRepeat {
			at += shortestRepeat / 2
			continue
		}
		out = appendRepeat(appendGroups(out, values[packedFrom:at], width), value, end-at, width)
		at, packedFrom = end, end
	}
	return appendGroups(out, values[packedFrom:], width)
}

func appendGroups(out []byte, values []uint32, width int) []byte {
	if len(values) == 0 {
		return out
	}
	return appendPacked(binary.AppendUvarint(out, uint64(len(values)+7)/8<<1|1), values, width)
}

func appendRepeat(out []byte, value uint32, n, width int) []byte {
	out = binary.AppendUvarint(out, uint64(n)<<1)
	return binary.LittleEndian.AppendUint32(out, value)[:len(out)+(width+7)/8]
}

// isRepeat reports that data begins with n or more of a level.
func isRepeat(data []byte, n int, level uint8) bool {
	header, used := binary.Uvarint(data)
	return used > 0 && used < len(data) && header&1 == 0 && header>>1 >= uint64(n) && data[used] == level
}

func decodeLevels(a *mem.Arena, data []byte, n int, highest uint8) ([]uint8, error) {
	words := mem.Make[uint32](a, n)
	if err := decodeHybrid(words, data, bits.Len8(highest)); err != nil {
		return nil, err
	}
	return narrowLevels(a, words, highest)
}

func narrowLevels(a *mem.Arena, words []uint32, highest uint8) ([]uint8, error) {
	levels := mem.Make[uint8](a, len(words))[:len(words)]
	for i, word := range words {
		if word > uint32(highest) {
			return nil, meta.Corrupt("a level is deeper than the schema")
		}
		levels[i] = uint8(word)
	}
	return levels, nil
}

// decodeLegacyLevels reads the deprecated packing, which has the highest bit first.
func decodeLegacyLevels(a *mem.Arena, data []byte, n int, highest uint8) ([]uint8, error) {
	width, words := bits.Len8(highest), mem.Zeroed[uint32](a, n)
	for bit := range n * width {
		words[bit/width] = words[bit/width]<<1 | uint32(data[bit/8]>>(7-bit%8)&1)
	}
	return narrowLevels(a, words, highest)
}

// appendLevels adds n levels behind their size. Nil levels are all the highest.
func appendLevels(a *mem.Arena, out []byte, levels []uint8, n int, highest uint8) []byte {
	if highest == 0 {
		return out
	}
	start, width := len(out), bits.Len8(highest)
	out = out[:start+4]
	if levels == nil {
		out = appendRepeat(out, uint32(highest), n, width)
	} else {
		words := mem.Make[uint32](a, n)[:len(levels)]
		for i, level := range levels {
			words[i] = uint32(level)
		}
		out = appendHybrid(out, words, width)
	}
	binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start-4))
	return out
}
