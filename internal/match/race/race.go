// Package race finds each left row's candidates with whichever of several indexes leaves it the fewest.
package race

import "github.com/tenon/tenon/internal/match/sift"

const (
	// FirstRound is how many candidates each rival may have at first.
	FirstRound = 64
	// growth is the factor from one round to the next, and between what a pick asks for and what a rival may have.
	growth = 8
)

type probe struct {
	chosen sift.Probe
	rivals []sift.Probe
}

// Of returns a probe with the preference of chosen. Asked for n candidates, a rival
// does work in proportion to n, and what it appends counts only if it is complete.
func Of(chosen sift.Probe, rivals []sift.Probe) sift.Probe { return &probe{chosen, rivals} }

// Append leaves a pick to the chosen index until many of its favourites have failed.
func (p *probe) Append(out []uint32, row, n int) ([]uint32, bool) {
	base, most := len(out), n*growth
	if n == sift.Every {
		most = FirstRound
	}
	for ; FirstRound <= most && most <= min(n*growth, sift.Every); most *= growth {
		for _, rival := range p.rivals {
			var complete bool
			if out, complete = rival.Append(out[:base], row, most); complete {
				return out, true
			}
		}
	}
	return p.chosen.Append(out[:base], row, n)
}
