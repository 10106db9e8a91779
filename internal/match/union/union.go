// Package union finds the rows that any of several indexes does.
package union

import (
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// A Finder merges the candidates of branches that all have its preference.
type Finder struct {
	Branches []sift.Finder
	// Rows counts the right rows.
	Rows int
	Pick match.Pick
}

// Effort adds up that of the branches.
func (f Finder) Effort() (effort int) {
	for _, branch := range f.Branches {
		effort += branch.Effort()
	}
	return effort
}

type probe struct {
	branches []sift.Probe
	pick     match.Pick
	sorter   sift.Sorter
}

// Open opens every branch.
func (f Finder) Open(a *mem.Arena, left match.Left) sift.Probe {
	p := &probe{pick: f.Pick, sorter: sift.Sorter{Arena: a, Rows: f.Rows}}
	for _, branch := range f.Branches {
		p.branches = append(p.branches, branch.Open(a, left))
	}
	return p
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
