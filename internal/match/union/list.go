package union

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// listedPairs is how many pairs a branch lists at a time.
const listedPairs = 1024

// A pair is a left row above a right one, so that pairs compare in the order of the result.
type pair uint64

// A listing is a probe whose branches all list many rows in one call. Merging those lists has no branch to mispredict.
type listing struct {
	*probe
	lists         []list
	lefts, rights []uint32
	merged        [2][]pair
}

// A list is what one branch has listed and the union has not yet passed.
type list struct {
	lister      sift.Lister
	room, pairs []pair
	// next is the row at which the branch stopped.
	next int
}

// listed returns p as a sift.Lister, if it can be one.
func listed(a *mem.Arena, p *probe) sift.Probe {
	l := &listing{probe: p, lefts: mem.Make[uint32](a, listedPairs), rights: mem.Make[uint32](a, listedPairs)}
	for _, branch := range p.branches {
		lister, ok := branch.(sift.Lister)
		if !ok {
			return p
		}
		l.lists = append(l.lists, list{lister: lister, room: mem.Make[pair](a, listedPairs)})
	}
	for i := range l.merged {
		l.merged[i] = mem.Make[pair](a, listedPairs*len(l.lists))
	}
	return l
}

func (l *listing) List(lefts, rights []uint32, row, end int) (pairs, next int) {
	next = end
	for i := range l.lists {
		l.advance(&l.lists[i], row, end)
		next = min(next, l.lists[i].next)
	}
	for l.countBefore(next) > len(lefts) {
		next = row + (next-row)/2
	}
	merged := l.lists[0].before(next)
	for i, other := range l.lists[1:] {
		merged = merge(l.merged[i%2], merged, other.before(next))
	}
	for i, p := range merged {
		lefts[i], rights[i] = uint32(p>>32), uint32(p)
	}
	return len(merged), next
}

// advance makes a list start at row.
func (l *listing) advance(b *list, row, end int) {
	if row < b.next {
		b.pairs = b.pairs[len(b.before(row)):]
		return
	}
	var n int
	n, b.next = b.lister.List(l.lefts, l.rights, row, end)
	b.pairs = b.room[:n]
	for i := range b.pairs {
		b.pairs[i] = pair(l.lefts[i])<<32 | pair(l.rights[i])
	}
}

func (b list) before(row int) []pair {
	n, _ := slices.BinarySearch(b.pairs, pair(row)<<32)
	return b.pairs[:n]
}

func (l *listing) countBefore(row int) (pairs int) {
	for _, b := range l.lists {
		pairs += len(b.before(row))
	}
	return pairs
}

// merge puts in out the pairs that are in either sorted list, once each.
func merge(out, a, b []pair) []pair {
	var i, j, n int
	for ; i < len(a) && j < len(b); n++ {
		x, y := a[i], b[j]
		_, xIsLater := bits.Sub64(uint64(y), uint64(x), 0)
		_, yIsLater := bits.Sub64(uint64(x), uint64(y), 0)
		out[n], i, j = min(x, y), i+1-int(xIsLater), j+1-int(yIsLater)
	}
	return append(append(out[:n], a[i:]...), b[j:]...)
}
