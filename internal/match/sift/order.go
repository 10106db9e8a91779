package sift

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// fewRows are sorted by insertion.
const fewRows = 16

// A Sorter puts candidates in right order, in time that is linear unless they are few and far apart.
type Sorter struct {
	Arena *mem.Arena
	// Rows is above every candidate.
	Rows int

	// words has a bit for each row, but only in the words that used has a bit for. So it is never cleared.
	words, used []uint64
}

// Sort sorts rows and returns them without repeats.
func (s *Sorter) Sort(rows []uint32) []uint32 {
	if len(rows) > fewRows {
		return s.sortMany(rows)
	}
	repeats := false
	for i := 1; i < len(rows); i++ {
		row, at := rows[i], i
		for ; at > 0 && row <= rows[at-1]; at-- {
			rows[at], repeats = rows[at-1], repeats || row == rows[at-1]
		}
		rows[at] = row
	}
	if repeats {
		return slices.Compact(rows)
	}
	return rows
}

func (s *Sorter) sortMany(rows []uint32) []uint32 {
	// A comparison sort costs as much for one row as skipping this many empty words does.
	const wordsPerRow = 32
	if kernel.Words(kernel.Words(s.Rows)) > wordsPerRow*len(rows) {
		slices.Sort(rows)
		return slices.Compact(rows)
	}
	if s.words == nil {
		s.words = mem.Make[uint64](s.Arena, kernel.Words(s.Rows))
		s.used = mem.Zeroed[uint64](s.Arena, kernel.Words(len(s.words)))
	}
	words, used := s.words, s.used
	for _, row := range rows {
		word := row / 64
		words[word] = words[word]&-(used[word/64]>>(word%64)&1) | 1<<(row%64)
		used[word/64] |= 1 << (word % 64)
	}
	n := 0
	for i, set := range used {
		for used[i] = 0; set != 0; set &= set - 1 {
			word := i*64 + bits.TrailingZeros64(set)
			for left := words[word]; left != 0; left &= left - 1 {
				rows[n] = uint32(word*64 + bits.TrailingZeros64(left))
				n++
			}
		}
	}
	return rows[:n]
}
