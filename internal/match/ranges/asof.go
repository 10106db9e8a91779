package ranges

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

type asOf struct {
	*index
	lossy bool
}

// AsOf returns the finder that prefers, of the rows within all bounds, the
// last with the greatest key on the first axis or, looking forward, the first
// with the least. Lossy says that different values may have one key.
func AsOf(r Request, forward, lossy bool) (Finder, error) {
	x, err := r.sorted(forward)
	return asOf{x, lossy}, err
}

func (f asOf) Open(a *mem.Arena, left Left) sift.Probe { return &asOfProbe{f.open(a, left), f.lossy} }

type asOfProbe struct {
	search
	lossy bool
}

func (p *asOfProbe) Append(out []uint32, row, n int) ([]uint32, bool) {
	from, to := p.begin(row)
	base := len(out)
	if len(p.floors) > 0 {
		out = p.tree.Append(out, from, to, p.floors, base+n)
	} else {
		for at := to - 1; at >= max(from, to-n); at-- {
			out = append(out, uint32(at))
		}
	}
	if len(out)-base < n {
		return p.toRows(out, base), true
	}
	out = out[:base+n]
	farthest := int(out[len(out)-1])
	if p.lossy {
		first, _ := p.sorted.Ties(farthest, from, to)
		out = p.appendStretch(out, first, farthest)
		farthest = first
	}
	return p.toRows(out, base), farthest == from
}

func (p *asOfProbe) appendStretch(out []uint32, from, to int) []uint32 {
	if len(p.floors) > 0 {
		return p.tree.Append(out, from, to, p.floors, sift.Every)
	}
	for at := from; at < to; at++ {
		out = append(out, uint32(at))
	}
	return out
}

func (p *asOfProbe) Favourites() ([]uint32, bool) {
	if p.lossy || len(p.floors) > 0 {
		return nil, false
	}
	rights := mem.Make[uint32](p.arena, len(p.last))
	kernel.Gather32(rights, p.groups.Rows, p.last, kernel.NoRow)
	return rights, false
}
