package snappy

import (
	"encoding/binary"
	"math/bits"

	"github.com/tenon/tenon/internal/mem"
)

const wordBytes = 8

// Runs compresses the pages of one column of eight-byte values. It looks only for values
// that equal the one before, which is how a join repeats them. If Encode finds
// more in a sample of the first page, or there are no runs, the pages are left to Encode.
type Runs struct{ isChosen, isGeneral bool }

// Encode is the package's Encode for a page whose values begin at start.
func (r *Runs) Encode(scratch *mem.Arena, out, page []byte, start int) []byte {
	const sampleBytes = 16 << 10
	if !r.isChosen {
		sample := page[start:min(len(page), start+sampleBytes)]
		size := len(encodeRuns(scratch, out, sample, 0))
		r.isChosen, r.isGeneral = true, size >= len(sample)-len(sample)/16 || size-size/32 > len(Encode(out, sample))
	}
	if r.isGeneral {
		return Encode(out, page)
	}
	return encodeRuns(scratch, out, page, start)
}

func encodeRuns(scratch *mem.Arena, out, page []byte, start int) []byte {
	const longestCopy = 64
	out = out[:Bound(len(page))]
	d, done := binary.PutUvarint(out, uint64(len(page))), 0
	for edges := runEdges(scratch, page, start); len(edges) > 0; edges = edges[2:] {
		from, to := int(edges[0]), int(edges[1])
		if from >= 2*wordBytes {
			// The value that repeats often ends as the one before it does.
			pair := (*[2 * wordBytes]byte)(page[from-2*wordBytes:])
			from -= bits.LeadingZeros64(binary.LittleEndian.Uint64(pair[:])^binary.LittleEndian.Uint64(pair[wordBytes:])|1) / 8
		}
		if n := from - done; n <= longestShortLiteral && done+longestCopy <= len(page) {
			out[d] = byte(n-1) << 2
			*(*[longestCopy]byte)(out[d+1:]) = [longestCopy]byte(page[done:])
			d += n + 1
		} else {
			d = appendLiteral(out, d, page[done:from])
		}
		for ; to-from > longestCopy; from += longestCopy - 4 {
			d = appendCopy(out, d, longestCopy-4, wordBytes)
		}
		// Which form of copy comes next is as good as random, so this must not branch.
		tag, short, size := uint32(copy2|(to-from-1)<<2), uint32(copy1|(to-from-4)<<2), 3
		if to-from < 12 {
			tag, size = short, 2
		}
		binary.LittleEndian.PutUint32(out[d:], tag|wordBytes<<8)
		d, done = d+size, to
	}
	return out[:appendLiteral(out, d, page[done:])]
}

// runEdges returns where each stretch of values that equal the one before begins and ends.
func runEdges(scratch *mem.Arena, page []byte, start int) []uint32 {
	edges, n, at := mem.Make[uint32](scratch, len(page)/wordBytes+2), 0, start+wordBytes
	for ; at+wordBytes <= len(page); at += wordBytes {
		pair, repeats := (*[2 * wordBytes]byte)(page[at-wordBytes:]), 0
		if binary.LittleEndian.Uint64(pair[:]) == binary.LittleEndian.Uint64(pair[wordBytes:]) {
			repeats = 1
		}
		edges[n] = uint32(at)
		n += (n ^ repeats) & 1
	}
	edges[n] = uint32(at)
	return edges[:n+n&1]
}
