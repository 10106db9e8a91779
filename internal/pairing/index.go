package pairing

import "iter"

// An Index holds the right side of a join.
type Index[K comparable, V any] struct {
	Keys   Keys[K]
	Values Lists[V] // by key number

	// Only an index made by [NewOuterIndex] has these.
	rowKeys []K    // as each row had it, since equal keys can differ: 0.0 and -0.0
	matched []bool // by key number
}

// NewIndex reads rows to their end.
func NewIndex[K comparable, V any](rows iter.Seq2[K, V]) *Index[K, V] {
	x := new(Index[K, V])
	rows(x.add)
	x.Values.Seal(len(x.Keys.All()))
	return x
}

// NewOuterIndex is [NewIndex] for a join that will ask for the Unmatched rows.
func NewOuterIndex[K comparable, V any](rows iter.Seq2[K, V]) *Index[K, V] {
	x := new(Index[K, V])
	rows(func(key K, value V) bool {
		x.rowKeys = Push(x.rowKeys, key)
		return x.add(key, value)
	})
	x.Values.Seal(len(x.Keys.All()))
	x.matched = make([]bool, len(x.Keys.All()))
	return x
}

func (x *Index[K, V]) add(key K, value V) bool {
	number, _ := x.Keys.Add(key)
	x.Values.Append(number, value)
	return true
}

// Match gives the values of a key, in their order.
func (x *Index[K, V]) Match(key K) []V {
	number := x.Keys.Find(key)
	if number >= 0 && x.matched != nil {
		x.matched[number] = true
	}
	return x.Values.Of(number)
}

// Unmatched yields the rows that Match has not given, in their order.
func (x *Index[K, V]) Unmatched(yield func(K, V) bool) {
	row := 0
	for number, value := range x.Values.All() {
		if !x.matched[number] && !yield(x.rowKeys[row], value) {
			return
		}
		row++
	}
}
