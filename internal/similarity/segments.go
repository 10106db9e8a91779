package similarity

import (
	"math/bits"

	"github.com/tenon/tenon/internal/mem"
)

const (
	// nearEdits is the distance up to which segments find every text.
	nearEdits = 3
	pieces    = nearEdits + 1
	// fewestForSegments is about where looking up segments starts to beat a scan, in BenchmarkNearest.
	fewestForSegments = 512
)

// segments finds the texts within a few edits of a query without a scan. Each
// text is cut into one piece more than there are edits, so some piece is
// untouched and stands in the query too, close to its own place.
type segments struct {
	shift uint
	// slots has each piece's slot while entries are added.
	slots []uint32
	// The entries with a piece in slot i are entries[starts[i]:starts[i+1]].
	starts, entries []uint32
}

func newSegments(a *mem.Arena, entries int) *segments {
	width := bits.Len(uint(entries * pieces))
	return &segments{shift: uint(64 - width), slots: mem.Make[uint32](a, entries*pieces), starts: mem.Zeroed[uint32](a, 1<<width+1)}
}

func (s *segments) slot(length, piece int, runes []rune) uint32 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(length*pieces+piece+1) * odd
	for _, r := range runes {
		hash = (bits.RotateLeft64(hash, 26) ^ uint64(r)) * odd
	}
	return uint32(hash >> s.shift)
}

func bounds(length, piece int) (from, to int) {
	return length * piece / pieces, length * (piece + 1) / pieces
}

func (s *segments) add(entry int, runes []rune) {
	for piece := range pieces {
		from, to := bounds(len(runes), piece)
		slot := s.slot(len(runes), piece, runes[from:to])
		s.slots[entry*pieces+piece] = slot
		s.starts[slot]++
	}
}

func (s *segments) finish(a *mem.Arena) {
	for slot := 1; slot < len(s.starts); slot++ {
		s.starts[slot] += s.starts[slot-1]
	}
	s.entries = mem.Make[uint32](a, len(s.slots))
	for at := len(s.slots) - 1; at >= 0; at-- {
		s.starts[s.slots[at]]--
		s.entries[s.starts[s.slots[at]]] = uint32(at / pieces)
	}
	s.slots = nil
}

// lists appends lists of entries that hold every text of one length within so many edits of the query.
//
// It is enough to look among the last edits+1 pieces, counted from the end, for
// one that has at most as many edits behind it as pieces, and the rest before it.
func (s *segments) lists(dst [][]uint32, query []rune, length, edits int) [][]uint32 {
	growth := len(query) - length
	for behind := range edits + 1 {
		piece, before := pieces-1-behind, edits-behind
		from, to := bounds(length, piece)
		for move := max(-before, growth-behind, -from); move <= min(before, growth+behind, len(query)-to); move++ {
			slot := s.slot(length, piece, query[from+move:to+move])
			if list := s.entries[s.starts[slot]:s.starts[slot+1]]; len(list) > 0 {
				dst = append(dst, list)
			}
		}
	}
	return dst
}
