// Package similarity measures how alike two texts are, by code point, and finds
// the nearest of many without measuring them all.
package similarity

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// A Query is a text that is ready to be measured against others. The zero Query
// is the empty text. It keeps working memory, so one goroutine uses it at a time.
type Query struct {
	text  []byte
	runes []rune
	// words is how many words hold a bit for each of runes.
	words int
	// places has, for each distinct code point, the bits of the places where it stands. Its first row is empty.
	places []uint64
	ascii  [utf8.RuneSelf]int32 // rows of places
	others map[rune]int32

	other   []rune
	scratch []uint64
}

// decode appends the code points of text. A byte that is not UTF-8 is one of its own.
func decode(dst []rune, text []byte) []rune {
	for at := 0; at < len(text); {
		r, size := rune(text[at]), 1
		if r >= utf8.RuneSelf {
			if r, size = utf8.DecodeRune(text[at:]); size == 1 {
				r = utf8.MaxRune + rune(text[at])
			}
		}
		dst, at = append(dst, r), at+size
	}
	return dst
}

// Set makes q stand for a copy of text. That costs little if it does already.
func (q *Query) Set(text []byte) {
	if bytes.Equal(q.text, text) {
		return
	}
	for _, r := range q.runes {
		if r < utf8.RuneSelf {
			q.ascii[r] = 0
		}
	}
	clear(q.others)
	q.text, q.runes = append(q.text[:0], text...), decode(q.runes[:0], text)
	q.words = (len(q.runes) + 63) / 64
	q.places = appendZeros(q.places[:0], q.words)
	for at, r := range q.runes {
		row := q.row(r)
		if row == 0 {
			row, q.places = len(q.places)/q.words, appendZeros(q.places, q.words)
			q.setRow(r, int32(row))
		}
		q.places[row*q.words+at/64] |= 1 << (at % 64)
	}
}

func appendZeros(words []uint64, count int) []uint64 {
	words = slices.Grow(words, count)[:len(words)+count]
	clear(words[len(words)-count:])
	return words
}

func (q *Query) row(r rune) int {
	if uint32(r) < utf8.RuneSelf {
		return int(q.ascii[r])
	}
	return int(q.others[r])
}

func (q *Query) setRow(r rune, row int32) {
	if r < utf8.RuneSelf {
		q.ascii[r] = row
		return
	}
	if q.others == nil {
		q.others = map[rune]int32{}
	}
	q.others[r] = row
}

// Steps is about how much work it is to measure two texts.
func Steps(query, text []byte) int { return len(query) + (1+len(query)/64)*len(text) }
