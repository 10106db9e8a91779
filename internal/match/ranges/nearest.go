package ranges

import (
	"math"

	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// A Target is the point on an axis that each left row wants to be near.
type Target struct {
	// Term says which of Left.Keys holds its key.
	Term int
	// Float, if set, gives the number that a key stands for, within rounding.
	// Otherwise the difference of two keys is their distance, less than 1 off if the target's was rounded.
	Float func(key int64) float64
	// AllTies asks for every row of a key, not only the first few. It is needed if different values may have one key.
	AllTies bool
	// Rounds says that distances are ranked as doubles, so that two may become one.
	Rounds bool

	slack uint64
}

type nearest struct {
	*index
	target Target
}

// Nearest returns the finder that prefers, of the rows within the bounds of
// the only axis, those nearest to a target, and of equally near ones the first.
func Nearest(r Request, target Target) (Finder, error) {
	x, err := r.sorted(false)
	return nearest{x, target}, err
}

func (f nearest) Open(a *mem.Arena, left Left) sift.Probe {
	p := &nearestProbe{search: f.open(a, left), Target: f.target, targets: left.Keys[f.target.Term]}
	if left.Rounded {
		p.slack = 1
	}
	starts, ends := f.groups.Spans(a, left.Groups)
	p.last = f.sorted.Search(a, starts, ends, p.targets)
	return p
}

// A nearestProbe begins each row at the first key above its target.
type nearestProbe struct {
	search
	Target
	targets []int64
}

// Append walks outward from the target, a key at a time, until it has n rows
// and the next key is farther than the last beyond doubt.
func (p *nearestProbe) Append(out []uint32, row, n int) ([]uint32, bool) {
	from, to := p.begin(row)
	base, target, keys, rows := len(out), p.targets[row], p.sorted.Keys, p.sorted.Rows
	if p.Float != nil && !(math.Abs(p.Float(target)) <= math.MaxFloat64) {
		n = sift.Every // from an infinity or NaN, distance does not grow with each step
	}
	low := min(max(int(p.last[row]), from), to)
	high, radius, complete := low, uint64(math.MaxUint64), true
	for enough := false; low > from || high < to; {
		at, distance := low-1, uint64(math.MaxUint64)
		if low > from {
			distance = p.distance(keys[at], target)
		}
		if high < to {
			if above := p.distance(keys[high], target); low == from || above < distance {
				at, distance = high, above
			}
		}
		if distance > radius {
			complete = false
			break
		}
		first, end := p.sorted.Ties(at, from, to)
		if low, high = min(low, first), max(high, end); end-first > n && !p.AllTies {
			end, complete = first+n, false
		}
		for ; first < end; first++ {
			out = append(out, rows[first])
		}
		if !enough && len(out)-base >= n {
			enough, radius = true, p.widen(distance, target)
		}
	}
	p.sorter.Sort(out[base:])
	return out, complete
}

// distance returns a number that orders distances.
func (t *Target) distance(key, target int64) uint64 {
	if t.Float == nil {
		return uint64(max(key, target) - min(key, target))
	}
	return floatOrder(math.Abs(t.Float(key) - t.Float(target)))
}

// widen adds to a distance more than rounding can have taken from it or from another.
func (t *Target) widen(distance uint64, target int64) uint64 {
	if t.Float == nil {
		room := t.slack
		if t.Rounds {
			room += distance >> 46
		}
		return max(distance, distance+room)
	}
	d := math.Float64frombits(distance)
	return floatOrder(d + (d+math.Abs(t.Float(target)))*0x1p-46 + 0x1p-800)
}

// floatOrder takes a number that is not negative. NaN is the greatest.
func floatOrder(f float64) uint64 {
	if math.IsNaN(f) {
		return math.MaxUint64
	}
	return math.Float64bits(f)
}
