package kernel

import "github.com/tenon/tenon/internal/mem"

// Between sets each span to the bytes from its offset to the next. None may be over MaxSpan long.
func Between[Offset int32 | int64](spans []Span, offsets []Offset) {
	offsets = offsets[:len(spans)+1]
	for row := between(spans, offsets); row < len(spans); row++ {
		spans[row] = NewSpan(int(offsets[row]), int(offsets[row+1]-offsets[row]))
	}
}

// A Packing is cells that are measured, and ready to be written end to end. The assembly relies on its layout.
type Packing struct {
	// Size is their length together.
	Size         int
	longest, end int
	spans        []Span
}

// Weigh writes to offsets where each cell will start and the last will end,
// and sets a bit of present for each that is not Missing.
func Weigh[Offset int32 | int64](offsets Spout, present []byte, spans []Span) Packing {
	p := Packing{spans: spans}
	for present = present[:(len(spans)+7)/8]; len(spans) > 0; {
		starts := mem.Cast[Offset](offsets.Room())
		starts = starts[:min(len(starts), len(spans))]
		done := weigh(&p, starts, present, spans)
		clear(present[done/8 : (len(starts)+7)/8])
		for row := done; row < len(starts); row++ {
			span := spans[row]
			if starts[row] = Offset(p.Size); span != Missing {
				present[row/8] |= 1 << (row % 8)
			}
			p.Size, p.longest, p.end = p.Size+span.Len(), max(p.longest, span.Len()), max(p.end, span.Offset()+span.Len())
		}
		offsets.Pour(len(mem.Bytes(starts)))
		present, spans = present[len(starts)/8:], spans[len(starts):]
	}
	offsets.write(mem.Bytes([]Offset{Offset(p.Size)}))
	return p
}

// Pack copies the cells from data to out. It is fastest when that has 64 bytes of spare capacity.
func (p Packing) Pack(out Spout, data []byte) {
	s := Stitching{roomy: p.end+overrun <= cap(data)}
	spans := p.spans
	for s.roomy {
		done, size := packShort(out.Room(), data, spans, p.longest)
		if done == 0 {
			break
		}
		out.Pour(size)
		spans = spans[done:]
	}
	rest := out.rest()
	s.strands, s.rows, s.size = []Strand{{Data: data, Spans: spans}}, len(spans), len(rest)
	s.Stitch(rest)
}

// runBlock is how many bytes of a run the vector form moves at a time.
const runBlock = 256

// Runs are the stretches of an Arrow text array that a filter keeps. The assembly relies on the layout.
type Runs[Offset int32 | int64] struct {
	// Run i starts at from[i] in the array, and lies from to[i] to to[i+1] in the result.
	from, to []Offset
	count    int
	size     Offset
	end      Offset // of the last run, in the array
}

// RunsScratch returns how many offsets of scratch memory FindRuns needs for that many rows.
func RunsScratch(rows int) int { return 2 * (rows + 1) }

// FindRuns is Weigh for increasing rows of an Arrow text array that has the offsets stored.
func FindRuns[Offset int32 | int64](offsets Spout, scratch, stored []Offset, rows []uint32) Runs[Offset] {
	r := Runs[Offset]{from: scratch[:len(rows)+1], to: scratch[len(rows)+1:][:len(rows)+1], end: -1}
	for len(rows) > 0 {
		starts := mem.Cast[Offset](offsets.Room())
		starts = starts[:min(len(starts), len(rows))]
		for i := findRuns(&r, starts, stored, rows); i < len(starts); i++ {
			start, end := stored[rows[i]], stored[rows[i]+1]
			if r.from[r.count], r.to[r.count] = start, r.size; start != r.end {
				r.count++
			}
			starts[i], r.size, r.end = r.size, r.size+end-start, end
		}
		offsets.Pour(len(mem.Bytes(starts)))
		rows = rows[len(starts):]
	}
	r.to[r.count] = r.size
	offsets.write(mem.Bytes(r.to[r.count:][:1]))
	return r
}

// Size returns the length of the runs together.
func (r Runs[Offset]) Size() int { return int(r.size) }

// Pack copies the runs from data to out.
func (r Runs[Offset]) Pack(out Spout, data []byte) {
	cell := func(run int) []byte { return data[r.from[run]:][:r.to[run+1]-r.to[run]] }
	roomy := r.count
	for roomy > 0 && cap(cell(roomy-1))-len(cell(roomy-1)) < runBlock {
		roomy--
	}
	for run := 0; run < r.count; {
		done := packRuns(out.Room(), data, r.from[min(run, roomy):roomy], r.to[run:], int(r.size) < r.count*shortRun)
		if done == 0 {
			out.write(cell(run))
			done = 1
		} else {
			out.Pour(int(r.to[run+done] - r.to[run]))
		}
		run += done
	}
}

// Runs that average under shortRun bytes are moved in blocks a quarter the size.
const shortRun = 24
