//go:build !purego

package snappy

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"

	"github.com/tenon/tenon/internal/kernel"
)

// tags has, for each first byte of an element: its length in bits 0 to 7, the
// least offset that the fast loop takes in 8 to 15, the part of the offset
// that is in the tag in 16 to 31, and a mask for the rest of it in 32 to 63.
var tags = func() (table [256]uint64) {
	for tag := range uint64(256) {
		length := tag>>2 + 1
		switch kind := tag & 3; {
		case kind == literal && length <= longestShortLiteral:
			table[tag] = length
		case kind == copy1:
			length = tag>>2&7 + 4
			table[tag] = length | length<<8 | tag>>5<<24 | 0xff<<32
		case kind == copy2:
			table[tag] = length | length<<8 | 0xffff<<32
		default:
			table[tag] = 1 << 8 // an offset of 0 is below this
		}
	}
	return table
}()

// decodeShort decodes from src[s] to out[d] until it nears the end of either or
// meets a long literal, a far copy, an overlapping copy or an invalid one.
// Its loop does not branch on the kind of element, which is unpredictable.
//
//go:noescape
func decodeShort(out, src []byte, d, s int, tags *[256]uint64) (nextD, nextS int)

// decodeDense is decodeShort for 16 elements at a time. It finds their tags in a
// window of 64 bytes by pointer doubling, so that no element waits for the one
// before. It also stops at a window that has fewer than eight.
//
//go:noescape
func decodeDense(out, src []byte, d, s int) (nextD, nextS int)

var hasDense = level >= kernel.AVX512 && cpu.X86.HasAVX512VBMI

// denseRetry is how many bytes are left to decodeShort where decodeDense does not get far.
const denseRetry = 320

// StopsEarly says that Decode needs only as much of a block as gives enough.
const StopsEarly = true

// Decode fills out, or at least its first enough bytes, from a block that must hold exactly as much as out.
func Decode(out, block []byte, enough int) error {
	size, s := binary.Uvarint(block)
	if s <= 0 || size != uint64(len(out)) {
		return errCorrupt
	}
	// The loops stop short of the end of what they are given, by this much at most.
	const margin = 1100
	d, retry, start := 0, 0, out[:min(len(out), enough+margin)]
	for s < len(block) {
		if d >= enough && enough < len(out) {
			return nil
		}
		stretch := block
		if hasDense {
			if s >= retry {
				from := s
				if d, s = decodeDense(start, block, d, s); s-from < denseRetry/4 {
					retry = s + denseRetry/2
				}
			}
			stretch = block[:min(len(block), s+denseRetry)]
		}
		d, s = decodeShort(start, stretch, d, s, &tags)
		length, offset, used := element(block[s:])
		if s += used; offset == 0 && enough < len(out) {
			length = min(length, max(0, enough-d))
		}
		if used == 0 || length > len(out)-d || offset > d || offset == 0 && length > len(block)-s {
			return errCorrupt
		}
		if offset == 0 {
			s += copy(out[d:d+length], block[s:])
			d += length
			continue
		}
		for from, end := d-offset, d+length; d < end; {
			d += copy(out[d:end], out[from:d])
		}
	}
	if d < enough {
		return errCorrupt
	}
	return nil
}

// element parses the head of an element. A literal has offset 0, and one that is invalid uses no bytes.
func element(src []byte) (length, offset, used int) {
	var head [8]byte
	copy(head[:], src)
	tag := int(head[0])
	next := func(bytes int) int { return int(binary.LittleEndian.Uint32(head[1:])) & (1<<(8*bytes) - 1) }
	length = tag>>2 + 1
	switch tag & 3 {
	case literal:
		if used = 1; length > longestShortLiteral {
			used += length - longestShortLiteral
			length = next(used-1) + 1
		}
	case copy1:
		length, offset, used = tag>>2&7+4, tag>>5<<8|next(1), 2
	case copy2:
		offset, used = next(2), 3
	default:
		offset, used = next(4), 5
	}
	if used > len(src) || offset == 0 && tag&3 != literal {
		return 0, 0, 0
	}
	return length, offset, used
}
