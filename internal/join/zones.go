package join

import (
	"math"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
)

const (
	// samplesPerZone is about how many right rows stand for each zone's.
	samplesPerZone = 128
	// mostCopies is how many zones the average right row may be written to.
	mostCopies = 3
)

// A zoning separates the rows of one key, by the values that a range, an as-of or a nearest pick compares.
//
//  1. A sample of the right rows cuts the ruler's first scale into zones of about as many each.
//  2. Each left row goes to one zone, and so widens what that admits on every scale.
//  3. Each right row goes to every zone that admits it, so a left row finds all its partners in its own.
type zoning struct {
	*spill
	ruler match.Ruler

	mu sync.Mutex
	// sample has the heights of some right rows, by scale, and known has the first of them, sorted.
	sample [][]int64
	known  []int64
	// cuts has the greatest first height of each zone's left rows, but for the last.
	cuts []int64
	// zones has each one's greatest left height on every scale, or nil if it has no left row.
	zones [][]int64
}

// newRuler returns nil unless the join can go zone by zone.
func (s *spill) newRuler() match.Ruler {
	// These checks need all of a right row's partners together.
	if s.condition == nil || s.plan.Guards.AtMostOne[table.Left] || s.plan.Conflicts != plan.IgnoreConflicts {
		return nil
	}
	return s.condition.Ruler()
}

// passZones is passStretches in a time that grows with the sum of the two sizes, unless most pairs are within each other's reach.
func (s *spill) passZones(ruler match.Ruler, left, right part, depth int) error {
	z := &zoning{spill: s, ruler: ruler, zones: make([][]int64, min(3*s.countStretches(right)/2+1, s.mostParts()))}
	if err := z.takeSample(right); err != nil {
		return err
	}
	lefts, err := s.partitionerBy(s.sides[table.Left], len(z.zones)+1, z.dealLeft).addAll(left)
	if err != nil {
		return err
	}
	defer free(lefts)
	if z.copies() > mostCopies*len(z.known) {
		return s.passStretches(left, right)
	}
	s.account.did("Where one key has more right rows than fit, partition both sides by the values that the condition compares.")
	rights, err := s.partitionerBy(s.sides[table.Right], len(z.zones)+1, z.dealRight).addAll(right)
	for i := 0; err == nil && i < len(z.zones); i++ {
		s.run.Trim()
		switch zone := rights[i].part; {
		case len(zone) == 0:
		case s.fits(zone.rows(), zone.heldBytes()):
			err = s.pass(lefts[i].part, zone)
		case depth < maxDepth && 10*zone.rows() < 9*right.rows():
			err = s.passZones(ruler, lefts[i].part, zone, depth+1)
		default:
			err = s.passStretches(lefts[i].part, zone)
		}
		free(rights[i : i+1])
	}
	return err
}

func free(parts []partition) {
	for _, p := range parts {
		p.stream.Free()
	}
}

func (z *zoning) takeSample(right part) error {
	stride := uint64(max(1, right.rows()/(samplesPerZone*len(z.zones))))
	err := z.codecs[table.Right].feed(right)(func(_ *flow.Worker, a *mem.Arena, r *rows) error {
		heights := z.ruler.Measure(a, table.Right, r.terms, nil)
		picked := slices.DeleteFunc(heights.Live, func(row uint32) bool { return kernel.MixOne(uint64(r.ordinals[row]))>>32%stride != 0 })
		z.mu.Lock()
		defer z.mu.Unlock()
		if z.sample == nil {
			z.sample = make([][]int64, len(heights.Scales))
		}
		for i, scale := range heights.Scales {
			for _, row := range picked {
				z.sample[i] = append(z.sample[i], scale[row])
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	z.known = slices.Sorted(slices.Values(z.sample[0]))
	z.cuts = make([]int64, min(len(z.zones)-1, len(z.known)))
	for i := range z.cuts {
		z.cuts[i] = z.known[(i+1)*len(z.known)/(len(z.cuts)+1)]
	}
	return nil
}

func (z *zoning) dealLeft(a *mem.Arena, r *rows, parts int) dealt {
	heights := z.ruler.Measure(a, table.Left, r.terms, z.known)
	places := mem.Make[uint64](a, len(heights.Live))
	for i, row := range heights.Live {
		zone, _ := slices.BinarySearch(z.cuts, heights.Scales[0][row])
		places[i] = uint64(zone)
	}
	d := sortByPlace(a, places, parts)
	kernel.Gather32(d.order, heights.Live, d.order, 0)
	for zone := range z.zones {
		if members := d.rowsOf(zone); len(members) > 0 {
			z.widen(zone, heights.Scales, members)
		}
	}
	return d
}

func (z *zoning) widen(zone int, scales [][]int64, members []uint32) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.zones[zone] == nil {
		z.zones[zone] = slices.Repeat([]int64{math.MinInt64}, len(scales))
	}
	for i, scale := range scales {
		greatest := z.zones[zone][i]
		for _, row := range members {
			greatest = max(greatest, scale[row])
		}
		z.zones[zone][i] = greatest
	}
}

// admitted keeps those of the right rows that are nowhere above a zone.
func admitted(picked []uint32, scales [][]int64, zone []int64) []uint32 {
	if zone == nil {
		return picked[:0]
	}
	for i, scale := range scales {
		kept, most := 0, zone[i]
		for _, row := range picked {
			if picked[kept] = row; scale[row] <= most {
				kept++
			}
		}
		picked = picked[:kept]
	}
	return picked
}

// copies counts those that the rows of the sample would have.
func (z *zoning) copies() (n int) {
	picked := make([]uint32, len(z.known))
	for _, zone := range z.zones {
		for row := range picked {
			picked[row] = uint32(row)
		}
		n += len(admitted(picked, z.sample, zone))
	}
	return n
}

func (z *zoning) dealRight(a *mem.Arena, r *rows, _ int) (d dealt) {
	heights := z.ruler.Measure(a, table.Right, r.terms, nil)
	for _, zone := range z.zones {
		end := len(d.order)
		d.order = append(mem.Extend(a, d.order, len(heights.Live)), heights.Live...)
		d.order = d.order[:end+len(admitted(d.order[end:], heights.Scales, zone))]
		d.ends = append(d.ends, len(d.order))
	}
	d.ends = append(d.ends, len(d.order))
	return d
}
