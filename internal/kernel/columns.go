package kernel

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

// Between sets each span to the bytes from its offset to the next. None may be over MaxSpan long.
func Between[Offset int32 | int64](spans []Span, offsets []Offset) {
	offsets = offsets[:len(spans)+1]
	for row := between(spans, offsets); row < len(spans); row++ {
		spans[row] = NewSpan(int(offsets[row]), int(offsets[row+1]-offsets[row]))
	}
}

// Weigh returns the total length of spans, and sets a bit of present for each that is not Missing.
func Weigh(present []byte, spans []Span) int {
	present = present[:(len(spans)+7)/8]
	size, done := weigh(present, spans)
	clear(present[done/8:])
	for row := done; row < len(spans); row++ {
		size += spans[row].Len()
		if spans[row] != Missing {
			present[row/8] |= 1 << (row % 8)
		}
	}
	return size
}

// Pack copies cells to out, which is as long as they are together, and sets
// ends to where each one ends. It is fastest when both have 64 bytes of spare
// capacity, which it may overwrite.
func Pack[Offset int32 | int64](out []byte, ends []Offset, data []byte, spans []Span) {
	ends = ends[:len(spans)]
	roomy := cap(out)-len(out) >= overrun && cap(ends) > len(ends)
	for row, at := 0, 0; row < len(spans); row++ {
		if roomy {
			done, end := pack(out, at, ends[row:], data, spans[row:])
			if row, at = row+done, end; row == len(spans) {
				return
			}
		}
		at += copy(out[at:], spans[row].In(data))
		ends[row] = Offset(at)
	}
}
