package main

import (
	"cmp"
	"context"
	"slices"
)

const (
	// crowd is the most modes that are all tried at full size. CSV rows have up to twelve.
	crowd = 4
	// closeRunner is how far behind in the heats a mode may be, and still reach full size on its time.
	closeRunner = 1.25
	// leaders is how many modes may do so.
	leaders = 3
)

// finalists thins a crowd of modes by running each at a tenth of the size.
// That says nothing about spilling, so a row with a memory limit keeps them all.
func (w *workspace) finalists(ctx context.Context, t task, r row, f *field) ([]contender, error) {
	modes := t.contenders()
	if !w.heats || len(modes) <= crowd && !r.slowPeers || r.memoryMB > 0 {
		return modes, nil
	}
	tenth, err := w.taskFor(ctx, r, w.scale/10)
	if err != nil {
		return nil, err
	}
	var finished []*entrant
	for _, c := range modes {
		e := w.enter(c, tenth)
		err := e.run(ctx, w, patience)
		e.discardOutput()
		w.record(f, "heat of ", e, err)
		if err == nil {
			finished = append(finished, e)
		}
	}
	modes = qualifiers(finished)
	if r.slowPeers {
		modes = modes[:min(len(modes), 1)]
	}
	return modes, ctx.Err()
}

// qualifiers are the leaders and each engine's best mode, the fastest first.
func qualifiers(heats []*entrant) []contender {
	slices.SortStableFunc(heats, func(a, b *entrant) int { return cmp.Compare(a.Median, b.Median) })
	var through []contender
	represented := map[string]bool{}
	for place, e := range heats {
		if !represented[e.engine] || place < leaders && e.Median <= closeRunner*heats[0].Median {
			through = append(through, e.contender)
			represented[e.engine] = true
		}
	}
	return through
}
