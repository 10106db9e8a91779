package pairing

import (
	"iter"
	"slices"
)

// Lists holds numbered lists of values in one slice. Append to it, Seal it,
// then read it. The zero value is empty.
type Lists[V any] struct {
	values []V
	// lists has each value's list, in the order appended. It stays nil while value i
	// is in list i, as with unique keys, and then nothing needs moving.
	lists []int
	// After Seal, list i is values[starts[i]:starts[i+1]].
	starts []int
}

// Append adds a value to the end of a list.
func (l *Lists[V]) Append(list int, value V) {
	if l.lists == nil && list != len(l.values) {
		l.lists = make([]int, len(l.values), cap(l.values)+1)
		for i := range l.lists {
			l.lists[i] = i
		}
	}
	if l.lists != nil {
		l.lists = Push(l.lists, list)
	}
	l.values = Push(l.values, value)
}

// Seal brings together the values of each of the count lists, by a counting sort.
func (l *Lists[V]) Seal(count int) {
	if l.lists == nil {
		return
	}
	starts := make([]int, count+2)
	for _, list := range l.lists {
		starts[list+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	sorted := make([]V, len(l.values))
	for i, list := range l.lists {
		sorted[starts[list+1]] = l.values[i]
		starts[list+1]++
	}
	l.values, l.starts = sorted, starts
}

// Of gives a list, or nil for an empty one or for -1. Appending to it disturbs no other.
func (l *Lists[V]) Of(list int) []V {
	if list < 0 {
		return nil
	}
	from, to := list, min(list+1, len(l.values))
	if l.starts != nil {
		from, to = l.starts[list], l.starts[list+1]
	}
	if from >= to {
		return nil
	}
	return l.values[from:to:to]
}

// All gives every value with its list, in the order appended.
func (l *Lists[V]) All() iter.Seq2[int, V] {
	if l.lists == nil {
		return slices.All(l.values)
	}
	return func(yield func(int, V) bool) {
		next := slices.Clone(l.starts)
		for _, list := range l.lists {
			if !yield(list, l.values[next[list]]) {
				return
			}
			next[list]++
		}
	}
}

// Push is append that doubles a full slice. Append grows a large one by a
// quarter, and so copies each element four times over.
func Push[T any](s []T, element T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s))
	}
	return append(s, element)
}
