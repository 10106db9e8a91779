package ranges

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/lanes"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// fewCandidates are cheaper to list and sort than to search for the first or last.
	fewCandidates = 16
	// glanceRows can be tested in right order in the time that the tree takes to find one.
	glanceRows = 256
)

type within struct {
	*index
	pick                  match.Pick
	inRightOrder, givesUp bool
	// unsorted and bounds are the request's.
	unsorted runs.Groups
	bounds   []bound
}

// Within returns the finder of the rows within all bounds, which prefers them
// as pick does. Without axes, those are the rows of the group.
func Within(r Request, tiled bool, pick match.Pick) (_ Finder, err error) {
	f := &within{pick: pick, givesUp: r.GivesUp, unsorted: r.Groups, bounds: boundsOf(r.Axes)}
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

func (f *within) Open(a *mem.Arena, left Left) sift.Probe {
	p := &withinProbe{f, left, f.open(a, left)}
	switch {
	case f.pick != match.All || f.givesUp:
		return p
	case len(f.rest) == 0 && f.inRightOrder:
		return stretchProbe{p}
	case len(f.rest) != 1:
		return p
	}
	scan := f.tree.Scan()
	if scan.Rows, scan.From, scan.To, scan.Floors = f.groups.Rows, p.from, p.to, p.terms[0]; f.rest[0].flip != 0 {
		scan.Floors = complemented(a, scan.Floors)
	}
	return listingProbe{p, &scan}
}

// A listingProbe is a sift.Lister for the rows whose matches lie close together, as most do.
type listingProbe struct {
	*withinProbe
	*lanes.Scan
}

// A stretchProbe is a sift.Lister for rows whose matches are one stretch of the index, in right order.
type stretchProbe struct{ *withinProbe }

func (p stretchProbe) List(lefts, rights []uint32, row, end int) (pairs, next int) {
	if len(lefts) <= kernel.SpreadSlack {
		return 0, row
	}
	done, pairs := kernel.Spread(lefts, rights, p.from[row:end], p.to[row:end], uint32(row), len(lefts)-kernel.SpreadSlack)
	kernel.Gather32(rights[:pairs], p.groups.Rows, rights[:pairs], kernel.NoRow)
	return pairs, row + done
}

type withinProbe struct {
	finder *within
	left   Left
	search
}

func (p *withinProbe) Append(out []uint32, row, n int) ([]uint32, bool) {
	from, to := p.begin(row)
	if from == to {
		return out, true
	}
	base, limit := len(out), n+fewCandidates
	if p.finder.pick == match.All && !p.finder.givesUp {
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
	if p.finder.givesUp {
		return out[:base], false
	}
	return p.appendPreferred(out[:base], row, from, to, n), false
}

// appendPreferred appends the first or last n of a row's candidates, of which there are more.
func (p *withinProbe) appendPreferred(out []uint32, row, from, to, n int) []uint32 {
	base, isFirst := len(out), p.finder.pick == match.First
	if n > 1 || len(p.floors) > 0 {
		if out = p.glance(out, row, to-from, n); len(out)-base == n {
			if !isFirst {
				slices.Reverse(out[base:])
			}
			return out
		}
	}
	if out = p.tree.Best(out[:base], from, to, p.floors, n); isFirst {
		for i := base; i < len(out); i++ {
			out[i] = ^out[i]
		}
		slices.Reverse(out[base:])
	}
	return out
}

// glance tests a few rows from the preferred end of the group, which stay in
// the cache. If a fair share of the group matches, that finds n of them.
func (p *withinProbe) glance(out []uint32, row, stretch, n int) []uint32 {
	group, groups := p.left.Groups[row], p.finder.unsorted
	rows := groups.Rows[groups.Starts[group]:groups.Starts[group+1]]
	if stretch*glanceRows < len(rows) {
		return out
	}
	at, step := 0, 1
	if p.finder.pick == match.Last {
		at, step = len(rows)-1, -1
	}
	for tries := min(len(rows), n*glanceRows); tries > 0 && n > 0; tries, at = tries-1, at+step {
		var fails uint32
		for _, b := range p.finder.bounds {
			fails |= noRowIf(b.keys[rows[at]]^b.flip < p.left.Keys[b.term][row]^b.flip)
		}
		if fails == 0 {
			out, n = append(out, rows[at]), n-1
		}
	}
	return out
}
