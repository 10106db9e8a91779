package kv

import (
	"iter"

	"github.com/tenon/tenon/internal/pairing"
)

// SubtractByKey keeps each left value whose key the right lacks, duplicates too, in left order.
func SubtractByKey[K comparable, L, R any](left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, L] {
	return func(yield func(K, L) bool) {
		var unwanted pairing.Keys[K]
		for key := range right {
			unwanted.Add(key)
		}
		left(func(key K, l L) bool { return unwanted.Find(key) >= 0 || yield(key, l) })
	}
}

// Intersection gives the distinct values that both sides have, in left order.
func Intersection[T comparable](left, right iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		wanted := distinct(right)
		given := make([]bool, len(wanted.All()))
		left(func(value T) bool {
			number := wanted.Find(value)
			if number < 0 || given[number] {
				return true
			}
			given[number] = true
			return yield(value)
		})
	}
}

// Subtract gives the distinct left values that the right lacks, in left order.
// It remembers each value it gives.
func Subtract[T comparable](left, right iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		seen := distinct(right)
		left(func(value T) bool {
			_, isNew := seen.Add(value)
			return !isNew || yield(value)
		})
	}
}

func distinct[T comparable](values iter.Seq[T]) *pairing.Keys[T] {
	keys := new(pairing.Keys[T])
	for value := range values {
		keys.Add(value)
	}
	return keys
}
