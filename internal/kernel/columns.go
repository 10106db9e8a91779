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

// Between sets each span to the bytes from its offset to the next. None may be over MaxSpan long.
func Between[Offset int32 | int64](spans []Span, offsets []Offset) {
	offsets = offsets[:len(spans)+1]
	for row := between(spans, offsets); row < len(spans); row++ {
		spans[row] = NewSpan(int(offsets[row]), int(offsets[row+1]-offsets[row]))
	}
}

// A Packing is cells that are measured, and ready to be written end to end.
type Packing struct {
	// Size is their length together.
	Size         int
	longest, end int
	spans        []Span
}

// Weigh sets ends to where each cell will end, and sets a bit of present for each that is not Missing.
func Weigh[Offset int32 | int64](ends []Offset, present []byte, spans []Span) Packing {
	ends, present = ends[:len(spans)], present[:(len(spans)+7)/8]
	p := Packing{spans: spans}
	done := weigh(&p, ends, present)
	clear(present[done/8:])
	for row := done; row < len(spans); row++ {
		span := spans[row]
		p.Size, p.longest, p.end = p.Size+span.Len(), max(p.longest, span.Len()), max(p.end, span.Offset()+span.Len())
		if ends[row] = Offset(p.Size); span != Missing {
			present[row/8] |= 1 << (row % 8)
		}
	}
	return p
}

// Pack copies the cells from data to out. It is fastest when out has 64 bytes
// of spare capacity behind them, which it may overwrite.
func (p Packing) Pack(out, data []byte) {
	s := Stitching{size: p.Size, roomy: p.end+overrun <= cap(data)}
	spans := p.spans
	if s.roomy && p.Size+overrun <= cap(out) {
		done, size := packShort(out, data, spans, p.longest)
		out, spans, s.size = out[size:], spans[done:], p.Size-size
	}
	s.strands, s.rows = []Strand{{Data: data, Spans: spans}}, len(spans)
	s.Stitch(out)
}

// Runs lists in heads, which is longer than rows, the positions where rows do
// not follow on from the one before, and then len(rows). It returns that list.
func Runs(heads, rows []uint32) []uint32 {
	if heads = heads[:len(rows)+1]; len(rows) == 0 {
		return append(heads[:0], 0)
	}
	heads[0] = 0
	done, n := runs(heads[1:], rows)
	n++
	for i := done + 1; i < len(rows); i++ {
		if heads[n] = uint32(i); rows[i] != rows[i-1]+1 {
			n++
		}
	}
	return append(heads[:n], uint32(len(rows)))
}

// PackRuns is Weigh and Pack for rows of an Arrow text array, a run at a time.
// Out must be large enough. It may overwrite all the capacity of out and ends.
func PackRuns[Offset int32 | int64](out []byte, ends []Offset, data []byte, offsets []Offset, rows, heads []uint32) {
	done, at := packRuns(out, ends, data, offsets, rows, heads)
	for run := done; run+1 < len(heads); run++ {
		into := ends[heads[run]:heads[run+1]]
		from := offsets[rows[heads[run]]:][:len(into)+1]
		for i, end := range from[1:] {
			into[i] = end - from[0] + Offset(at)
		}
		at += copy(out[at:], data[from[0]:from[len(into)]])
	}
}
