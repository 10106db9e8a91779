package ranges

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// fewCandidates are cheaper to list and sort than to search for the first or last.
const fewCandidates = 16

type within struct {
	*index
	pick         match.Pick
	inRightOrder bool
}

// Within returns the finder of the rows within all bounds, which prefers them
// as pick does. Without axes, those are the rows of the group.
func Within(r Request, tiled bool, pick match.Pick) (_ Finder, err error) {
	f := &within{pick: pick}
	switch {
	case len(r.Axes) == 0:
		f.index = &index{rows: r.Rows, groups: r.Groups}
		err = f.plant(r)
	case tiled:
		f.index, err = r.tiled()
	default:
		// The tree is searched from the high end, so that is where the bound should be.
		f.index, err = r.sorted(len(r.Axes) > 1 && r.Axes[0].High == Unbounded)
	}
	if err != nil {
		return nil, err
	}
	f.inRightOrder = len(r.Axes) == 0 || f.isInRightOrder()
	if pick != match.All && (!f.inRightOrder || len(f.rest) > 0) {
		f.tree.Rate(r.Pool, f.groups.Rows, f.flip())
	}
	return f, nil
}

// flip turns a row into its merit, and back.
func (f *within) flip() uint32 {
	if f.pick == match.First {
		return math.MaxUint32
	}
	return 0
}

func (f *within) Open(a *mem.Arena, left Left) sift.Probe { return &withinProbe{f, f.open(a, left)} }

type withinProbe struct {
	finder *within
	search
}

func (p *withinProbe) Append(out []uint32, row, n int) ([]uint32, bool) {
	from, to := p.begin(row)
	if from == to {
		return out, true
	}
	base, limit := len(out), n+fewCandidates
	if p.finder.pick == match.All {
		n, limit = sift.Every, sift.Every
	}
	switch {
	case len(p.floors) > 0:
		if out = p.tree.Append(out, from, to, p.floors, base+limit); len(out)-base < limit {
			return p.toRows(out, base), true
		}
	case p.finder.inRightOrder:
		rows := p.groups.Rows[from:to]
		if len(rows) > n && p.finder.pick == match.Last {
			return append(out, rows[len(rows)-n:]...), false
		}
		return append(out, rows[:min(n, len(rows))]...), len(rows) <= n
	case to-from < limit:
		out = append(out, p.groups.Rows[from:to]...)
		p.sorter.Sort(out[base:])
		return out, true
	}
	out = p.tree.Best(out[:base], from, to, p.floors, n)
	if p.finder.pick == match.First {
		for i := base; i < len(out); i++ {
			out[i] = ^out[i]
		}
		slices.Reverse(out[base:])
	}
	return out, false
}
