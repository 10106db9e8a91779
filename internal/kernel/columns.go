package kernel

import "encoding/binary"

// Filter32 is Gather32 for rows that increase and are all in range. It is fastest when most are kept.
func Filter32(out, table, rows []uint32) {
	done := filter32(out[:len(rows)], table, rows)
	Gather32(out[done:], table, rows[done:], 0)
}

// Filter64 is Filter32 for 8-byte values.
func Filter64(out, table []uint64, rows []uint32) {
	done := filter64(out[:len(rows)], table, rows)
	Gather64(out[done:], table, rows[done:], 0)
}

// Filter128 is Filter32 for 16-byte values.
func Filter128(out, table [][2]uint64, rows []uint32) {
	done := filter128(out[:len(rows)], table, rows)
	Gather128(out[done:], table, rows[done:])
}

// Pick64 is Gather64 for rows that are expected to be in range, of a table that fits in the cache.
func Pick64(out, table []uint64, rows []uint32, absent uint64) {
	done := pick64(out[:len(rows)], table, rows)
	Gather64(out[done:], table, rows[done:], absent)
}

// Gather128 is Gather32 for 16-byte values, with zero for the absent one.
func Gather128(out, table [][2]uint64, rows []uint32) {
	done := gather128(out[:len(rows)], table, rows)
	Gather(out[done:], table, rows[done:], [2]uint64{})
}

// Heads sets each of out to the length of a cell, in 4 bytes, and its first 12
// bytes padded with zeros. That is Arrow's view of a cell that is no longer.
// It returns the length of the longest.
func Heads(out [][2]uint64, data []byte, spans []Span) int {
	done, longest := heads(out[:len(spans)], data, spans)
	for row := done; row < len(spans); row++ {
		var head [16]byte
		binary.LittleEndian.PutUint32(head[:], uint32(spans[row].Len()))
		copy(head[4:], spans[row].In(data))
		out[row] = [2]uint64{binary.LittleEndian.Uint64(head[:]), binary.LittleEndian.Uint64(head[8:])}
		longest = max(longest, spans[row].Len())
	}
	return longest
}

// GatherBits sets bit i of out to bit offset+rows[i] of bitmap, and clears it
// for NoRow. A nil bitmap has every bit set.
func GatherBits(out, bitmap []byte, offset int, rows []uint32) {
	out = out[:(len(rows)+7)/8]
	bitmap, shift := bitmap[min(offset/8, len(bitmap)):], uint(offset%8)
	for at := gatherBits(out, bitmap, shift, rows); at < len(rows); at += 8 {
		var bits byte
		for i, row := range rows[at:min(at+8, len(rows))] {
			switch bit := uint(row) + shift; {
			case row == NoRow:
			case bitmap == nil:
				bits |= 1 << i
			default:
				bits |= bitmap[bit/8] >> (bit % 8) & 1 << i
			}
		}
		out[at/8] = bits
	}
}
