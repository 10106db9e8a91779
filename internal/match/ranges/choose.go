package ranges

import (
	"math"
	"slices"
)

const (
	// sampledRows of the right side are tried against each sampled left row.
	sampledRows = 2048
	// maxWeighed is how many axes are weighed. Each has two bits in a set of bounds.
	maxWeighed = 6
	// crowd is the number of rows per search from which tiles beat a sorted run.
	crowd = 256
)

// hasChoice reports that the best order of axes depends on the data.
func hasChoice(axes []Axis) bool {
	bounds := len(boundsOf(axes))
	return len(axes) > 2 || bounds > 3
}

// Arrange puts the most selective axes first, and says whether to tile. If it
// hasChoice, it goes by sample: the Left.Keys of some rows, or nil.
func Arrange(r Request, sample [][]int64) (axes []Axis, tiled bool) {
	axes = slices.Clone(r.Axes)
	slices.SortStableFunc(axes, func(a, b Axis) int { return b.promise() - a.promise() })
	size := r.Groups.TypicalSize()
	if !hasChoice(axes) || sample == nil || size < crowd {
		return axes, false
	}
	weighed := axes[:min(len(axes), maxWeighed)]
	c := takeCensus(weighed, r.Groups.Rows, sample)
	first, helper, least := 0, 0, math.MaxInt
	for i := range weighed {
		for bound := range 2 * len(weighed) {
			if n := c.within(axisBits(i) | 1<<bound); n < least {
				first, helper, least = i, bound, n
			}
		}
	}
	second, narrowed := first, least
	for i := range weighed {
		if n := c.within(axisBits(first) | 1<<helper | axisBits(i)); n < narrowed {
			second, narrowed = i, n
		}
	}
	tiled = second != first && least*size > crowd*c.within(0)
	if !tiled {
		second = helper / 2
	}
	moveToFront(axes, first, second)
	return axes, tiled
}

// promise ranks axes without data: a band, then an upper bound, which needs no mirror.
func (a Axis) promise() (n int) {
	if a.High != Unbounded {
		n += 2
	}
	if a.Low != Unbounded {
		n++
	}
	return n
}

func moveToFront(axes []Axis, first, second int) {
	axes[0], axes[first] = axes[first], axes[0]
	if second == first {
		return
	}
	if second == 0 {
		second = first
	}
	axes[1], axes[second] = axes[second], axes[1]
}

// A census counts sampled pairs by the set of bounds that they break.
type census []int

func axisBits(axis int) int { return 3 << (2 * axis) }

func takeCensus(axes []Axis, rows []uint32, sample [][]int64) census {
	c, step := make(census, 1<<(2*len(axes))), len(rows)/sampledRows+1
	broken := make([]int, len(sample[0]))
	for at := 0; at < len(rows); at += step {
		clear(broken)
		for i := range axes {
			for j, b := range boundsOf(axes[i : i+1]) {
				key := b.keys[rows[at]] ^ b.flip
				for left, term := range sample[b.term] {
					broken[left] |= int(noRowIf(key < term^b.flip)&1) << (2*i + j)
				}
			}
		}
		for _, set := range broken {
			c[set]++
		}
	}
	return c
}

// within counts the pairs that keep all of a set of bounds.
func (c census) within(bounds int) (pairs int) {
	for broken, n := range c {
		if broken&bounds == 0 {
			pairs += n
		}
	}
	return pairs
}
