package ranges

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

type single struct {
	bounds []bound
	live   []bool
}

// Single returns the finder for a hash index in which no key repeats, so that
// each group is the row of its number. It needs no index of its own, and serves
// any preference. Unless live is nil, only the rows set in it can match.
func Single(axes []Axis, live []bool) Finder { return single{boundsOf(axes), live} }

func (f single) Open(a *mem.Arena, left Left) sift.Probe {
	rights := mem.Copy(a, left.Groups)
	if f.live != nil {
		live := mem.Make[bool](a, len(rights))
		kernel.Gather(live, f.live, rights, false)
		for row, ok := range live {
			rights[row] |= noRowIf(!ok)
		}
	}
	keys := mem.Make[int64](a, len(rights))
	for _, b := range f.bounds {
		kernel.Gather64(mem.Cast[uint64](keys), mem.Cast[uint64](b.keys), rights, 0)
		for row, term := range left.Keys[b.term] {
			rights[row] |= noRowIf(keys[row]^b.flip < term^b.flip)
		}
	}
	return &singleProbe{rights}
}

func noRowIf(fails bool) uint32 {
	if fails {
		return kernel.NoRow
	}
	return 0
}

type singleProbe struct{ rights []uint32 }

func (p *singleProbe) Append(out []uint32, row, _ int) ([]uint32, bool) {
	right := p.rights[row]
	out = append(out, right)
	return out[:len(out)-int(noRowIf(right == kernel.NoRow)&1)], true
}

func (p *singleProbe) Favourites() ([]uint32, bool) { return p.rights, true }

func (p *singleProbe) List(lefts, rights []uint32, row, end int) (pairs, next int) {
	next = min(end, row+len(lefts))
	pairs = kernel.Found(lefts, rights, p.rights[row:next])
	for i := range lefts[:pairs] {
		lefts[i] += uint32(row)
	}
	return pairs, next
}
