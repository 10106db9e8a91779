package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// An output turns the pairs of one left batch into batches of the result.
type output struct {
	*execution
	kind plan.Kind
	// wantsUnmatched says that a left row without a pair here has none anywhere, and that something needs to know.
	wantsUnmatched bool
	w              *flow.Worker
	left           *rows
	right          *rows
	// extraRows are rows of the result that were counted and not paired.
	extraRows int
	// next is the first left row that no pair has mentioned yet.
	next uint32
}

func (e *execution) newOutput(w *flow.Worker, left, right *rows) output {
	return output{execution: e, kind: e.plan.Kind, wantsUnmatched: e.needsUnmatched(table.Left), w: w, left: left, right: right}
}

func (o *output) emit(pairs match.Pairs) error {
	if err := o.w.Err(); err != nil {
		return err
	}
	a := o.w.Arena()
	defer o.w.Release(a)
	pad := o.padPairs
	if pairs.Left == nil {
		pad = o.padSingles
	}
	p := pad(a, pairs)
	if err := o.noteUnmatched(o.w, a, o.left, p.unmatched); err != nil {
		return err
	}
	s := selection{rows: p.picked[table.Left].Len() + o.extraRows, payload: [2][]vector.Vector{o.left.payload(), o.right.payload()}, picked: p.picked}
	if s.distance = pairs.Distance; s.distance != nil && o.condition != nil {
		if s.distanceType = o.condition.DistanceType(); p.pairs.Rows != nil {
			s.distance = vector.Take(a, s.distance, p.pairs)
		}
	}
	// Wide right rows can make a small left batch into a very large one.
	for step := max(1, o.run.BatchBytes()/max(1, o.right.textBytes)); s.rows > step && o.extraRows == 0; {
		var head selection
		head, s = s.cut(a, step)
		if err := o.deliver(o.w, a, o.layout.withLeft, head, o.left, true); err != nil {
			return err
		}
	}
	return o.deliver(o.w, a, o.layout.withLeft, s, o.left, pairs.More || o.left.More)
}

// padded is pairs as the kind of join writes them.
type padded struct {
	// picked has each output row's left and right row, and pairs its pair, unless those are all the pairs.
	picked [2]vector.Selection
	pairs  vector.Selection
	// unmatched lists left rows, if anything needs them.
	unmatched []uint32
}

// padSingles pads pairs that give each left row one right row or none.
func (o *output) padSingles(a *mem.Arena, pairs match.Pairs) (p padded) {
	rows := len(pairs.Right)
	lefts, rights := mem.Make[uint32](a, rows), mem.Make[uint32](a, rows)
	n := kernel.Found(lefts, rights, pairs.Right)
	o.account.paired(n, n)
	if n < rows && o.wantsUnmatched {
		p.unmatched = mem.Make[uint32](a, rows)
		p.unmatched = p.unmatched[:kernel.Absent(p.unmatched, pairs.Right)]
	}
	switch kind := o.kind; {
	case kind == plan.Anti:
		p.picked[table.Left] = vector.Selection{Rows: p.unmatched, Increasing: true}
	case kind.Pads(table.Left) && n < rows:
		p.picked = [2]vector.Selection{vector.Range(a, 0, rows), {Rows: pairs.Right, Padded: true}}
	default:
		p.pairs = vector.Selection{Rows: lefts[:n], Increasing: true}
		p.picked = [2]vector.Selection{p.pairs, {Rows: rights[:n]}}
	}
	return p
}

// padPairs pads a stretch of a list of pairs: the left rows it steps over are unmatched.
func (o *output) padPairs(a *mem.Arena, pairs match.Pairs) (p padded) {
	from, next, matched := o.next, o.next, 0
	for _, row := range pairs.Left {
		if row >= next {
			matched++
		}
		next = row + 1
	}
	if o.next = next; !pairs.More {
		o.next = uint32(o.left.Rows)
	}
	o.account.paired(matched, len(pairs.Left))
	p.picked = [2]vector.Selection{{Rows: pairs.Left}, {Rows: pairs.Right}}
	gaps := int(o.next-from) - matched
	if gaps == 0 || !o.wantsUnmatched {
		return p
	}
	p.unmatched = mem.Make[uint32](a, gaps)[:0]
	lefts, sources := mem.Make[uint32](a, len(pairs.Left)+gaps)[:0], mem.Make[uint32](a, len(pairs.Left)+gaps)[:0]
	padUpTo := func(row uint32) {
		for ; from < row; from++ {
			p.unmatched, lefts, sources = append(p.unmatched, from), append(lefts, from), append(sources, vector.NoRow)
		}
	}
	for i, row := range pairs.Left {
		padUpTo(row)
		lefts, sources, from = append(lefts, row), append(sources, uint32(i)), row+1
	}
	if padUpTo(o.next); o.kind.Pads(table.Left) {
		rights := mem.Make[uint32](a, len(sources))
		kernel.Gather32(rights, pairs.Right, sources, vector.NoRow)
		p.picked, p.pairs = [2]vector.Selection{{Rows: lefts}, {Rows: rights, Padded: true}}, vector.Selection{Rows: sources, Padded: true}
	}
	return p
}

func (e *execution) emitRightOnly(w *flow.Worker, a *mem.Arena, right *rows, unmatched []uint32) error {
	if err := e.noteUnmatched(w, a, right, unmatched); err != nil || !e.plan.Kind.Pads(table.Right) {
		return err
	}
	s := selection{rows: len(unmatched)}
	s.payload[table.Right], s.picked[table.Right] = right.payload(), vector.Selection{Rows: unmatched, Increasing: true}
	return e.deliver(w, a, e.layout.rightOnly, s, right, false)
}

func (e *execution) noteUnmatched(w *flow.Worker, a *mem.Arena, r *rows, unmatched []uint32) error {
	if len(unmatched) == 0 {
		return nil
	}
	if e.plan.Guards.AllMatch[r.which] {
		return e.guard.unmatched(a, r, unmatched)
	}
	for _, t := range e.taps[r.which] {
		if err := t.add(w, a, r, unmatched); err != nil {
			return err
		}
	}
	return nil
}

// deliver sends rows that are located by their row of from.
func (e *execution) deliver(w *flow.Worker, a *mem.Arena, recipes []recipe, s selection, from *rows, more bool) error {
	vectors, err := assemble(a, recipes, s)
	if err != nil {
		return err
	}
	return e.send(w, a, table.Batch{Rows: s.rows, Vectors: vectors, More: more}, from, s.picked[from.which].Rows)
}

// send hands the consumer a batch whose rows stem from the given rows of one side.
func (e *execution) send(w *flow.Worker, a *mem.Arena, batch table.Batch, from *rows, origins []uint32) error {
	if err := e.guard.counting(a, e.account.written.Add(int64(batch.Rows)), from, origins); err != nil {
		return err
	}
	if e.spill != nil && e.spill.breach != nil {
		return nil
	}
	if e.spill != nil && len(batch.Vectors) > 0 {
		return e.spill.output.add(w, batch.Vectors, from, origins)
	}
	batch.Locate = func(row int) table.Place { return from.Locate(int(origins[row])) }
	return e.consume(w, batch)
}
