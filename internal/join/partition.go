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

// heldBytes is the memory that holding the rows takes.
func (p part) heldBytes() (n int64) {
	for _, block := range p {
		n += int64(block.Bytes)
	}
	return n
}

// A partition is a part with the stream that it has to itself.
type partition struct {
	part
	stream *spool.Stream
}

// A codec writes one side's prepared rows to the spill file and reads them back.
type codec struct {
	*side
	once  sync.Once
	shape key.Shape
	types []arrow.DataType
}

var int64Type = arrow.PrimitiveTypes.Int64

// batch makes rows ready to be written.
func (c *codec) batch(a *mem.Arena, r *rows) (*spool.Batch, error) {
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
	return spool.NewBatch(a, slices.Concat(vectors, r.terms, r.keys.Vectors(a)), c.types)
}

// feed reads a part in batches that suit the cache.
func (c *codec) feed(p part) feed { return c.feedIn(p, min(c.run.BatchBytes()/2, cachedBytes)) }

// feedIn reads as many blocks at a time as have that many bytes.
func (c *codec) feedIn(p part, batchBytes int) feed {
	return func(consume rowConsumer) error {
		rest := p
		return c.run.Each(func() (flow.Task, error) {
			if len(rest) == 0 {
				return nil, nil
			}
			blocks := c.firstBatch(rest, batchBytes)
			rest = rest[len(blocks):]
			return func(w *flow.Worker) error { return c.read(w, blocks, consume) }, nil
		})
	}
}

// firstBatch returns as many blocks as have that many bytes together, but at least one.
func (c *codec) firstBatch(p part, bytes int) part {
	n, areFlat := 0, spool.AreFlat(c.types)
	for rows := c.run.BatchRows(spillRows); n < len(p) && areFlat; n++ {
		if rows, bytes = rows-p[n].Rows, bytes-p[n].Bytes; rows < 0 || bytes < 0 {
			break
		}
	}
	return p[:max(n, 1)]
}

func (c *codec) read(w *flow.Worker, blocks part, consume rowConsumer) error {
	a := w.Arena()
	defer w.Release(a)
	vectors, err := spool.Read(a, blocks, c.types)
	if err != nil {
		return err
	}
	r := &rows{side: c.side, Batch: table.Batch{Rows: blocks.rows(), Vectors: vectors[2 : 2+len(c.wants)]}}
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
}

// A partitioner deals one side's rows out to parts. The last is for rows that can match nothing.
type partitioner struct {
	*codec
	deal  dealer
	mu    sync.Mutex
	parts []partition
}

// A dealer says which of that many parts each row goes to.
type dealer func(a *mem.Arena, r *rows, parts int) dealt

// dealt lists rows part by part, and where each part ends.
type dealt struct {
	order []uint32
	ends  []int
}

func (d dealt) rowsOf(part int) []uint32 {
	if part == 0 {
		return d.order[:d.ends[0]]
	}
	return d.order[d.ends[part-1]:d.ends[part]]
}

// A placing returns the part of each key.
type placing func(a *mem.Arena, keys key.Keys) []uint64

func (place placing) deal(a *mem.Arena, r *rows, parts int) dealt {
	return sortByPlace(a, place(a, r.keys), parts)
}

// newPartitioner returns a partitioner by the hash of the keys that agrees with the other side's at the same depth.
func (s *spill) newPartitioner(side *side, n, depth int) *partitioner {
	seed := s.seed + uint64(depth)*0x9e3779b97f4a7c15
	return s.partitionerBy(side, n+1, placing(func(a *mem.Arena, keys key.Keys) []uint64 {
		places := mem.Make[uint64](a, keys.Rows)
		keys.Hash(places, 0, seed)
		for row, hash := range places {
			places[row] = hash >> 32 * uint64(n) >> 32
		}
		for row, state := range keys.State {
			if state != equality.Present {
				places[row] = uint64(n)
			}
		}
		return places
	}).deal)
}

func (s *spill) partitionerBy(side *side, n int, deal dealer) *partitioner {
	p := &partitioner{codec: s.codecs[side.which], deal: deal, parts: make([]partition, n)}
	for i := range p.parts {
		p.parts[i].stream = s.file.NewStream()
	}
	return p
}

func (p *partitioner) add(w *flow.Worker, a *mem.Arena, r *rows) (err error) {
	if r.Vectors, err = vector.ForceAll(a, r.Vectors); err != nil {
		return err
	}
	r.keys = r.keys.Flat(a)
	d := p.deal(a, r, len(p.parts))
	order, ends := d.order, d.ends
	if !p.needsUnmatched(p.which) && !p.plan.GroupsRows() {
		ends = ends[:len(ends)-1]
	}
	r = r.take(a, vector.Selection{Rows: order[:ends[len(ends)-1]]})
	batch, err := p.batch(a, r)
	if err != nil {
		return err
	}
	scratch, from := w.Arena(), 0
	defer w.Release(scratch)
	for i, to := range ends {
		if from == to {
			continue
		}
		block, err := p.parts[i].stream.Write(scratch, batch, from, to)
		if err != nil {
			return err
		}
		scratch.Reset()
		block.Order, from = int64(r.ordinals[from]), to
		p.mu.Lock()
		p.parts[i].part = append(p.parts[i].part, block)
		p.mu.Unlock()
	}
	return nil
}

func sortByPlace(a *mem.Arena, places []uint64, parts int) dealt {
	next := make([]int, parts+1)
	for _, place := range places {
		next[place+1]++
	}
	for i := range parts {
		next[i+1] += next[i]
	}
	order := mem.Make[uint32](a, len(places))
	for row, place := range places {
		order[next[place]] = uint32(row)
		next[place]++
	}
	return dealt{order, next[:parts]}
}

// addAll partitions rows that were spilled before.
func (p *partitioner) addAll(spilled part) ([]partition, error) {
	if err := p.feedIn(spilled, p.run.BatchBytes())(p.add); err != nil {
		return nil, err
	}
	return p.finish()
}

func (p *partitioner) finish() ([]partition, error) {
	for _, each := range p.parts {
		each.sort()
		if err := each.stream.Flush(); err != nil {
			return nil, err
		}
	}
	return p.parts, nil
}

// sort keeps blocks of equal order, which one task made, as they are.
func (p part) sort() {
	slices.SortStableFunc(p, func(a, b spool.Block) int { return cmp.Compare(a.Order, b.Order) })
}
