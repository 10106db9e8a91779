package join

import (
	"cmp"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A part is some spilled rows of one side, in order.
type part []spool.Block

func (p part) rows() (n int) {
	for _, block := range p {
		n += block.Rows
	}
	return n
}

// heldBytes estimates the memory that holding the rows takes: more than on disk, where a cell's place is not kept.
func (p part) heldBytes() (n int64) {
	for _, block := range p {
		n += int64(block.Bytes) + int64(block.Bytes)/4
	}
	return n
}

// A codec writes one side's prepared rows to the spill file and reads them back.
type codec struct {
	*side
	once  sync.Once
	shape key.Shape
	types []arrow.DataType
}

var int64Type = arrow.PrimitiveTypes.Int64

func (c *codec) write(a *mem.Arena, r *rows) (spool.Block, error) {
	c.once.Do(func() {
		c.shape = r.keys.Shape()
		c.types = slices.Concat([]arrow.DataType{int64Type, int64Type}, table.StoredTypes(c.wants), c.termTypes(), c.shape.Types())
	})
	vectors := []vector.Vector{vector.Fixed(int64Type, r.ordinals, nil), vector.Fixed(int64Type, r.places, nil)}
	for i, v := range r.Vectors {
		if !c.keeps(i) {
			v = vector.Nulls(0)
		}
		vectors = append(vectors, v)
	}
	block, err := c.spill.file.Write(a, slices.Concat(vectors, r.terms, r.keys.Vectors(a)), c.types)
	block.Order, block.Rows = int64(r.ordinals[0]), r.Rows
	return block, err
}

func (c *codec) feed(p part) feed {
	return func(consume rowConsumer) error {
		return c.run.Ranges(len(p), 1, func(w *flow.Worker, i, _ int) error {
			a := w.Arena()
			defer w.Release(a)
			vectors, err := c.spill.file.Read(a, p[i], c.types)
			if err != nil {
				return err
			}
			r := &rows{side: c.side, Batch: table.Batch{Rows: p[i].Rows, Vectors: vectors[2 : 2+len(c.wants)]}}
			r.ordinals, r.places = vector.Values[ordinal](vectors[0].(vector.Array)), vector.Values[packedPlace](vectors[1].(vector.Array))
			for n := range r.Vectors {
				if !c.keeps(n) {
					r.Vectors[n] = vector.Nulls(r.Rows)
				}
			}
			vectors = vectors[2+len(c.wants):]
			terms := len(c.termTypes())
			r.terms, r.keys, r.Locate = vectors[:terms], c.shape.Keys(r.Rows, vectors[terms:]), r.locateStored
			return consume(w, a, r)
		})
	}
}

// A partitioner deals one side's rows out by the hash of their keys. One
// further part, the last, takes the rows whose keys can match nothing.
type partitioner struct {
	*codec
	seed  uint64
	mu    sync.Mutex
	parts []part
}

// newPartitioner returns a partitioner that agrees with the other side's at the same depth.
func (s *spill) newPartitioner(side *side, n, depth int) *partitioner {
	return &partitioner{codec: s.codecs[side.which], seed: s.seed + uint64(depth)*0x9e3779b97f4a7c15, parts: make([]part, n+1)}
}

func (p *partitioner) add(w *flow.Worker, a *mem.Arena, r *rows) (err error) {
	if r.Vectors, err = vector.ForceAll(a, r.Vectors); err != nil {
		return err
	}
	r.keys = r.keys.Flat(a)
	scratch := w.Arena()
	defer w.Release(scratch)
	for i, picked := range p.deal(a, r.keys) {
		if len(picked) == 0 || i == len(p.parts)-1 && !p.needsUnmatched(p.which) && !p.plan.GroupsRows() {
			continue
		}
		block, err := p.write(scratch, r.take(scratch, vector.Selection{Rows: picked, Increasing: true}))
		if err != nil {
			return err
		}
		scratch.Reset()
		p.mu.Lock()
		p.parts[i] = append(p.parts[i], block)
		p.mu.Unlock()
	}
	return nil
}

// deal lists the rows of each part.
func (p *partitioner) deal(a *mem.Arena, keys key.Keys) [][]uint32 {
	places, n := mem.Make[uint64](a, keys.Rows), uint64(len(p.parts)-1)
	keys.Hash(places, 0, p.seed)
	counts := make([]int, len(p.parts))
	for row, hash := range places {
		if places[row] = hash >> 32 * n >> 32; keys.State != nil && keys.State[row] != equality.Present {
			places[row] = n
		}
		counts[places[row]]++
	}
	lists := make([][]uint32, len(p.parts))
	for i, count := range counts {
		lists[i] = mem.Make[uint32](a, count)[:0]
	}
	for row, place := range places {
		lists[place] = append(lists[place], uint32(row))
	}
	return lists
}

func (p *partitioner) finish() []part {
	for _, blocks := range p.parts {
		blocks.sort()
	}
	return p.parts
}

// sort keeps blocks of equal order, which one task made, as they are.
func (p part) sort() {
	slices.SortStableFunc(p, func(a, b spool.Block) int { return cmp.Compare(a.Order, b.Order) })
}
