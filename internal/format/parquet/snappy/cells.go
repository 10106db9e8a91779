package snappy

import (
	"encoding/binary"
	"math/bits"
)

// Cells compresses the pages of one column of cells that each follow their
// four-byte length. It looks for just one match in each cell, which runs from the end
// of the cell before into its start: that is all there is to find in keys, codes and
// addresses. If it does clearly worse on the first page than Encode does on a sample
// of it, the pages are left to Encode.
type Cells struct {
	// prefix is how many bytes, those of the length included, cells often have in common.
	prefix    int
	isGeneral bool
}

// A cell's head is the part that is hashed, and a match goes up to reach bytes each way from its start.
const headBytes, reach = 16, 32

type head struct{ low, high uint64 }

func headAt(src []byte, at int) head {
	b := src[at : at+headBytes : at+headBytes]
	return head{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

func maskOf(bytes int) head {
	return head{1<<(8*bytes) - 1, 1<<(8*max(bytes-8, 0)) - 1}
}

const tableBits = 13

func (h head) hash(mask head) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	return (h.low&mask.low*multiplier ^ h.high&mask.high) * multiplier >> (64 - tableBits)
}

// commonAfter counts the bytes from at on that equal those offset before them.
func commonAfter(src []byte, at, offset int) (n int) {
	for ; n < reach; n += 8 {
		if differ := binary.LittleEndian.Uint64(src[at+n:]) ^ binary.LittleEndian.Uint64(src[at+n-offset:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	return n
}

// commonBefore is commonAfter going back.
func commonBefore(src []byte, at, offset int) (n int) {
	for ; n < reach && at-offset >= reach; n += 8 {
		if differ := binary.LittleEndian.Uint64(src[at-n-8:]) ^ binary.LittleEndian.Uint64(src[at-n-8-offset:]); differ != 0 {
			return n + bits.LeadingZeros64(differ)/8
		}
	}
	return n
}

func (h head) cellBytes() int { return 4 + int(uint32(h.low)) }

// Encode is the package's Encode for a page whose cells begin at start.
func (c *Cells) Encode(out, page []byte, start int) []byte {
	switch {
	case c.isGeneral:
		return Encode(out, page)
	case c.prefix > 0:
		return encodeCells(out, page, start, c.prefix)
	}
	var sample []byte
	c.prefix, sample = choosePrefix(page[start:])
	general := int64(len(Encode(out, sample)))
	// Matches get better as the tables fill, so the sample settles only a clear loss.
	if int64(len(encodeCells(out, sample, 0, c.prefix))) < general+general/6 {
		if block := encodeCells(out, page, start, c.prefix); int64(len(block))*int64(len(sample)) < (general+general/16)*int64(len(page)) {
			return block
		}
	}
	c.isGeneral = true
	return Encode(out, page)
}

// choosePrefix returns the longest prefix that often repeats among the first cells, and those cells.
func choosePrefix(cells []byte) (prefix int, sample []byte) {
	const sampleCells, sampleBytes = 1024, 48 << 10
	var heads [sampleCells]head
	n, end := 0, 0
	for n < sampleCells && end < sampleBytes && end+headBytes <= len(cells) {
		heads[n] = headAt(cells, end)
		// A cell that repeats the one before is matched whatever the prefix.
		if end += heads[n].cellBytes(); n == 0 || heads[n] != heads[n-1] {
			n++
		}
	}
	for prefix = 4; prefix+1 < headBytes && repeatOften(heads[:n], maskOf(prefix+1)); {
		prefix++
	}
	return prefix, cells[:end]
}

func repeatOften(heads []head, mask head) bool {
	var seen [1 << tableBits]uint8
	repeats := 0
	for _, h := range heads {
		slot := h.hash(mask)
		repeats += int(seen[slot])
		seen[slot] = 1
	}
	return 4*repeats > len(heads)
}

// A cellEncoder is the state of one page. The assembly relies on its layout.
type cellEncoder struct {
	out, src []byte
	// d and at are the positions in out and src. The bytes from written up to at are still to be written.
	d, at, written int
	// The tables hold where the prefix, and one a byte longer, was last seen. Any
	// entry will do, even one that has wrapped round, since matches are measured.
	masks  [2]head
	tables [2][1 << tableBits]uint16
	// bySize is the same for a cell of the same size.
	bySize [64]uint16
}

func (e *cellEncoder) begin(out, src []byte, start, prefix int) {
	e.out, e.src, e.at, e.written, e.masks = out[:Bound(len(src))], src, start, start, [2]head{maskOf(prefix), maskOf(prefix + 1)}
	e.d = appendLiteral(out, binary.PutUvarint(out, uint64(len(src))), src[:start])
}

func encodeCells(out, src []byte, start, prefix int) []byte {
	var e cellEncoder // on the stack: fresh pages for its tables would cost a third of the encoding
	e.begin(out, src, start, prefix)
	for e.shortCells(); e.hasCell(); e.shortCells() {
		e.cell()
	}
	return e.finish()
}

func (e *cellEncoder) hasCell() bool { return e.at+reach <= len(e.src) }

func (e *cellEncoder) finish() []byte { return e.out[:appendLiteral(e.out, e.d, e.src[e.written:])] }

// cell writes what is left of the cell before as a literal, and then the best match of three.
func (e *cellEncoder) cell() {
	h := headAt(e.src, e.at)
	// A candidate is its length above its nearness, so that max weighs both.
	candidate := func(offset uint16) int { return commonAfter(e.src, e.at, int(offset))<<16 | int(^offset) }
	size := h.cellBytes()
	alike := &e.bySize[size%len(e.bySize)]
	best := candidate(uint16(e.at) - *alike)
	*alike = uint16(e.at)
	for i := range e.tables {
		slot := &e.tables[i][h.hash(e.masks[i])]
		best, *slot = max(best, candidate(uint16(e.at)-*slot)), uint16(e.at)
	}
	length, offset := min(best>>16, size), int(^uint16(best))
	if length < 4 || offset == 0 {
		e.d, e.written = appendLiteral(e.out, e.d, e.src[e.written:e.at]), e.at
	} else {
		back := min(commonBefore(e.src, e.at, offset), e.at-e.written)
		e.d = appendCopy(e.out, appendLiteral(e.out, e.d, e.src[e.written:e.at-back]), back+length, offset)
		e.written = e.at + length
	}
	e.at += size
}
