package sift

import "math"

// Every asks a Probe for all of a row's candidates.
const Every = math.MaxInt32

// A Probe is an index of the right rows, opened for one batch of left rows. It only proposes candidates.
//
// An index is built for one preference among them: right order, its reverse, or a ranking.
type Probe interface {
	// Append appends some of a row's candidates, in right order, among them the
	// n that the index prefers. Complete says that the row has no others.
	Append(out []uint32, row, n int) (_ []uint32, complete bool)
}

// A Shortcut is a Probe that may be able to answer for a whole batch at once.
type Shortcut interface {
	// Favourites returns each row's one preferred candidate or NoRow, and
	// whether no row has any other. It returns nil if it cannot.
	Favourites() (rights []uint32, complete bool)
}

// A Lister is a Probe that can propose for many rows in one call.
type Lister interface {
	// List writes all the candidates of rows from row up to end, as pairs in order. It
	// stops at a row that is left to Append, or that might not fit.
	List(lefts, rights []uint32, row, end int) (pairs, next int)
}
