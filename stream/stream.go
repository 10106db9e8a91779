// Package stream joins endless inputs of timestamped, keyed Go values, window by
// window. Each function gives, for each window, what its namesake in package kv
// gives for that window's events in the order they arrived.
//
// The watermark is the slower input's newest time, less [Options].Lateness. A
// window closes when the watermark reaches its end: its results are yielded and
// its events forgotten. So results are final, and ordered by window end, then
// start. Unless [Options].Idle is set they depend only on each input's own
// order, not on how the two interleave.
//
// A call does nothing until its result is ranged over. The range reads each input
// on a goroutine of its own, and waits for both to return before it ends. An
// error is the last thing yielded; windows still open then are not given.
package stream

import (
	"context"
	"iter"
	"time"

	"github.com/tenon/tenon/kv"
)

// A Result is a key and what an operation found for it in one window.
type Result[K comparable, V any] struct {
	// The window holds Start and not End. Both are zero for the global window.
	Start, End time.Time
	Key        K
	Value      V
}

// Join pairs each left event with each right event of the same key and window.
func Join[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, kv.Pair[L, R]], error] {
	return perWindow(ctx, left, right, o, kv.Join[K, L, R])
}

// LeftOuterJoin is [Join] that also keeps each left event with no match in a window.
func LeftOuterJoin[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, kv.Pair[L, kv.Optional[R]]], error] {
	return perWindow(ctx, left, right, o, kv.LeftOuterJoin[K, L, R])
}

// RightOuterJoin is [Join] that also keeps each right event with no match in a window.
func RightOuterJoin[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, kv.Pair[kv.Optional[L], R]], error] {
	return perWindow(ctx, left, right, o, kv.RightOuterJoin[K, L, R])
}

// FullOuterJoin is [Join] that also keeps each event with no match in a window.
func FullOuterJoin[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, kv.Pair[kv.Optional[L], kv.Optional[R]]], error] {
	return perWindow(ctx, left, right, o, kv.FullOuterJoin[K, L, R])
}

// CoGroup gives each key of a window once, with all its values from each side.
func CoGroup[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, kv.Pair[[]L, []R]], error] {
	return perWindow(ctx, left, right, o, kv.CoGroup[K, L, R])
}

// SubtractByKey keeps each left event whose key the right lacks in a window, duplicates too.
func SubtractByKey[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, L], error] {
	return perWindow(ctx, left, right, o, kv.SubtractByKey[K, L, R])
}

// Intersection gives the distinct keys that both sides have in a window.
// To compare whole values, make them the keys.
func Intersection[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, struct{}], error] {
	return perWindow(ctx, left, right, o, onKeys[K, L, R](kv.Intersection[K]))
}

// Subtract gives the distinct left keys that the right lacks in a window.
// To compare whole values, make them the keys.
func Subtract[K comparable, L, R any](ctx context.Context, left Input[K, L], right Input[K, R], o Options) iter.Seq2[Result[K, struct{}], error] {
	return perWindow(ctx, left, right, o, onKeys[K, L, R](kv.Subtract[K]))
}

// An operation is a function of package kv.
type operation[K comparable, L, R, V any] func(iter.Seq2[K, L], iter.Seq2[K, R]) iter.Seq2[K, V]

func onKeys[K comparable, L, R any](onSets func(left, right iter.Seq[K]) iter.Seq[K]) operation[K, L, R, struct{}] {
	return func(left iter.Seq2[K, L], right iter.Seq2[K, R]) iter.Seq2[K, struct{}] {
		return func(yield func(K, struct{}) bool) {
			onSets(keys(left), keys(right))(func(key K) bool { return yield(key, struct{}{}) })
		}
	}
}

func keys[K, V any](pairs iter.Seq2[K, V]) iter.Seq[K] {
	return func(yield func(K) bool) {
		pairs(func(key K, _ V) bool { return yield(key) })
	}
}
