package kv

import (
	"iter"

	"github.com/tenon/tenon/internal/pairing"
)

// Join pairs each left value with each right value of the same key.
func Join[K comparable, L, R any](left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, Pair[L, R]] {
	return func(yield func(K, Pair[L, R]) bool) {
		index := pairing.NewIndex(right)
		left(func(key K, l L) bool {
			for _, r := range index.Values.Of(index.Keys.Find(key)) { // Unlike Match, this is inlined.
				if !yield(key, Pair[L, R]{l, r}) {
					return false
				}
			}
			return true
		})
	}
}

// LeftOuterJoin is [Join] that also keeps, in place, each left value with no match.
func LeftOuterJoin[K comparable, L, R any](left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, Pair[L, Optional[R]]] {
	return func(yield func(K, Pair[L, Optional[R]]) bool) {
		everyLeft(left, pairing.NewIndex(right), yield)
	}
}

// RightOuterJoin is [Join] followed by each right value with no match.
func RightOuterJoin[K comparable, L, R any](left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, Pair[Optional[L], R]] {
	return func(yield func(K, Pair[Optional[L], R]) bool) {
		for key, p := range FullOuterJoin(left, right) {
			if p.Right.Present && !yield(key, Pair[Optional[L], R]{p.Left, p.Right.Value}) {
				return
			}
		}
	}
}

// FullOuterJoin is [LeftOuterJoin] followed by each right value with no match.
func FullOuterJoin[K comparable, L, R any](left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, Pair[Optional[L], Optional[R]]] {
	return func(yield func(K, Pair[Optional[L], Optional[R]]) bool) {
		index := pairing.NewOuterIndex(right)
		more := true
		everyLeft(left, index, func(key K, p Pair[L, Optional[R]]) bool {
			more = yield(key, Pair[Optional[L], Optional[R]]{Optional[L]{p.Left, true}, p.Right})
			return more
		})
		if more {
			index.Unmatched(func(key K, r R) bool {
				return yield(key, Pair[Optional[L], Optional[R]]{Right: Optional[R]{r, true}})
			})
		}
	}
}

// everyLeft yields each left value with each of its matches, or once with none.
func everyLeft[K comparable, L, R any](left iter.Seq2[K, L], index *pairing.Index[K, R], yield func(K, Pair[L, Optional[R]]) bool) {
	left(func(key K, l L) bool {
		matches := index.Match(key)
		for _, r := range matches {
			if !yield(key, Pair[L, Optional[R]]{l, Optional[R]{r, true}}) {
				return false
			}
		}
		return len(matches) > 0 || yield(key, Pair[L, Optional[R]]{Left: l})
	})
}

// CoGroup gives each key once, with all its values from each side in their
// order, or nil. Keys come in the order first seen, the left's before the
// right's. The slices are the caller's to keep.
func CoGroup[K comparable, L, R any](left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, Pair[[]L, []R]] {
	return func(yield func(K, Pair[[]L, []R]) bool) {
		var (
			numbers pairing.Keys[K]
			lefts   pairing.Lists[L]
			rights  pairing.Lists[R]
		)
		for key, l := range left {
			number, _ := numbers.Add(key)
			lefts.Append(number, l)
		}
		for key, r := range right {
			number, _ := numbers.Add(key)
			rights.Append(number, r)
		}
		keys := numbers.All()
		lefts.Seal(len(keys))
		rights.Seal(len(keys))
		for number, key := range keys {
			if !yield(key, Pair[[]L, []R]{lefts.Of(number), rights.Of(number)}) {
				return
			}
		}
	}
}
