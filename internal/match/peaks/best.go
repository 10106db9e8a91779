package peaks

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/mem"
)

// Rate gives each position a merit, for Best: its row with the bits of flip inverted.
func (t *Tree) Rate(pool *mem.Pool, rows []uint32, flip uint32) {
	merits := mem.Table[int64](pool, len(rows))
	for at, row := range rows {
		merits[at] = int64(row ^ flip)
	}
	t.merits = newLevels(pool, merits)
}

// A contest is one call of Best.
type contest struct {
	*Tree
	from, to int
	floors   []int64
	// The leaders are out[base:]. Only a merit above bar can be among the best n.
	out     []uint32
	base, n int
	bar     int64
}

// Best appends the n greatest merits, in ascending order, among the positions that Append would find.
// It enters the most promising node first, and none that cannot beat the leaders.
func (t *Tree) Best(out []uint32, from, to int, floors []int64, n int) []uint32 {
	c := contest{t, from, to, floors, out, len(out), n, -1}
	level := max(0, bits.Len(uint(from^(to-1)))-1) / fanBits
	c.enter(level, from>>(fanBits*(level+1)))
	c.cut()
	return c.out
}

func (c *contest) enter(level, node int) {
	shift := fanBits * level & 63
	merits := (*[fan]int64)(c.merits[level][node*fan:])
	set := c.reaching(level, node, c.floors) & fromOn(level, node, c.from) & (2<<min(fan-1, (c.to-1)>>shift-node*fan) - 1)
	for set != 0 {
		best := int64(-1)
		for rest := set; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros(rest) & (fan - 1)
			best = max(best, merits[i]<<fanBits|int64(i))
		}
		merit, child := best>>fanBits, node*fan+int(best&(fan-1))
		if merit <= c.bar {
			return
		}
		set &^= 1 << (best & (fan - 1))
		if level == 0 || c.n == 1 && len(c.floors) == 0 && child<<shift >= c.from && (child+1)<<shift <= c.to {
			c.admit(merit)
		} else {
			c.enter(level-1, child)
		}
	}
}

func (c *contest) admit(merit int64) {
	if c.n == 1 {
		c.out, c.bar = append(c.out[:c.base], uint32(merit)), merit
	} else if c.out = append(c.out, uint32(merit)); len(c.out)-c.base == 2*c.n {
		c.cut()
		c.bar = int64(c.out[c.base])
	}
}

func (c *contest) cut() {
	if leaders := c.out[c.base:]; len(leaders) > 1 {
		slices.Sort(leaders)
		c.out = c.out[:c.base+copy(leaders, leaders[max(0, len(leaders)-c.n):])]
	}
}
