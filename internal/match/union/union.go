// Package union finds the rows that any of several indexes does.
package union

import (
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

type probe struct {
	branches []sift.Probe
	pick     match.Pick
	sorter   sift.Sorter
}

// Of merges the candidates of branches that have one preference: pick's or, if
// that is All, any. Rows counts the right rows.
func Of(a *mem.Arena, branches []sift.Probe, rows int, pick match.Pick) sift.Probe {
	return listed(a, &probe{branches, pick, sift.Sorter{Arena: a, Rows: rows}})
}

func (p *probe) Append(out []uint32, row, n int) ([]uint32, bool) {
	base, complete := len(out), true
	for _, branch := range p.branches {
		var all bool
		out, all = branch.Append(out, row, n)
		complete = complete && all
	}
	if len(out)-base < 2 {
		return out, complete
	}
	found := p.sorter.Sort(out[base:])
	if len(found) > n && p.pick != match.All {
		if p.pick == match.Last {
			copy(found, found[len(found)-n:])
		}
		return out[:base+n], false
	}
	return out[:base+len(found)], complete
}
