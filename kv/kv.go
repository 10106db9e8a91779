// Package kv joins keyed Go collections of any type. Inputs and results are
// iterators, so maps ([maps.All]), slices ([KeyBy]) and other results all serve.
//
// Joins have a fixed order: left values in left order, each one's matches in
// right order, then right-only values in right order. Keys are equal as in a Go
// map: NaN matches nothing, and an interface key must hold a comparable value.
//
// A call does nothing until its result is ranged over. Each range reads each
// input once, on the caller's goroutine: the right into memory, then the left a
// value at a time, so the smaller input belongs on the right and the left may be
// endless. [CoGroup] holds both. To stop with a context, see [Until].
package kv

import (
	"context"
	"iter"
)

// A Pair is what the two sides hold for a key.
type Pair[L, R any] struct {
	Left  L
	Right R
}

// An Optional is a side of an outer join. Present tells an absent side from a zero value.
type Optional[V any] struct {
	Value   V
	Present bool
}

// KeyBy gives each value with its key.
func KeyBy[K comparable, V any](values iter.Seq[V], key func(V) K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		values(func(v V) bool { return yield(key(v), v) })
	}
}

// Until ends an input when ctx is done. With both inputs wrapped, an operation stops
// promptly even while it gives no results. One that it still gives may lack its
// match, so check ctx.Err first in the loop, and again after it.
func Until[V any](ctx context.Context, values iter.Seq[V]) iter.Seq[V] {
	return func(yield func(V) bool) {
		values(func(v V) bool { return ctx.Err() == nil && yield(v) })
	}
}

// Until2 is [Until] for keyed values.
func Until2[K, V any](ctx context.Context, values iter.Seq2[K, V]) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		values(func(key K, v V) bool { return ctx.Err() == nil && yield(key, v) })
	}
}
