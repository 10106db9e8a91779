package join

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// maxHeldRows keeps row numbers, and one more than them, below NoRow.
const maxHeldRows = math.MaxInt32

// A holder collects the batches of a side into one.
type holder struct {
	*side
	count    int
	keys     *key.Store
	vectors  []vector.Store           // nil where a vector is not needed again
	terms    []vector.Store           // nil where the payload has the same values
	ordinals *mem.Region[ordinal]     // nil unless the rows were spilled
	places   *mem.Region[packedPlace] // nil unless a guard may have to name a row
}

// hold returns all the rows of feed as one batch, which lasts as long as pool.
func (s *side) hold(pool *mem.Pool, feed feed) (*rows, error) {
	h, err := s.newHolder(pool)
	if err != nil {
		return nil, err
	}
	if err := feed(h.add); err != nil {
		return nil, err
	}
	return h.rows()
}

func (s *side) newHolder(pool *mem.Pool) (*holder, error) {
	h := &holder{side: s, keys: key.NewStore(pool), vectors: make([]vector.Store, len(s.wants))}
	for i, want := range s.wants {
		switch {
		case want.Speller != nil:
			blank, err := want.Blank(mem.NewArena(pool))
			if err != nil {
				return nil, err
			}
			h.vectors[i] = vector.NewTextStore(pool, blank)
		case s.keeps(i):
			h.vectors[i] = vector.NewStore(pool, want.Columns[0].As.Type)
		}
	}
	for term, t := range s.termTypes() {
		if h.terms = append(h.terms, nil); s.carrierOf(term) < 0 {
			h.terms[term] = vector.NewStore(pool, t)
		}
	}
	if s.spill != nil {
		h.ordinals = mem.NewRegion[ordinal](pool)
	}
	if !s.bare && s.guard.namesRows(s.which) {
		h.places = mem.NewRegion[packedPlace](pool)
	}
	return h, nil
}

func (h *holder) add(w *flow.Worker, a *mem.Arena, r *rows) error {
	// Only claiming the rows happens in turn; the copying does not.
	var first int
	err := w.InTurn(r.More, func() error {
		if first, h.count = h.count, h.count+r.Rows; h.count > maxHeldRows || h.bare && !h.fits(h.count, 0) {
			return errTooLarge
		}
		return nil
	})
	if err != nil || r.Rows == 0 {
		return err
	}
	return h.put(w, a, r, first)
}

var errTooLarge = errors.New("over 2 billion rows have one key")

func (h *holder) put(w *flow.Worker, a *mem.Arena, r *rows, first int) error {
	if h.ordinals != nil {
		h.ordinals.Fill(first, r.Rows, func(ordinals []ordinal) { copy(ordinals, r.ordinals) })
	}
	h.keys.Put(a, first, r.keys)
	if h.places != nil {
		h.places.Fill(first, r.Rows, func(places []packedPlace) { h.guard.places.packAll(places, r.Locate) })
	}
	return errors.Join(put(w, h.vectors, first, r.Vectors), put(w, h.terms, first, r.terms))
}

func put(w *flow.Worker, stores []vector.Store, first int, vectors []vector.Vector) error {
	a := w.Arena()
	defer w.Release(a)
	for i, store := range stores {
		if store != nil {
			v, err := vector.Force(a, vectors[i])
			if err != nil {
				return err
			}
			store.Put(a, first, v)
			a.Reset()
		}
	}
	return nil
}

func (h *holder) rows() (_ *rows, err error) {
	r := &rows{side: h.side, Batch: table.Batch{Rows: h.count}, keys: h.keys.Keys(h.count)}
	if r.Locate = r.locateStored; h.places != nil {
		r.places = h.places.First(h.count)
	}
	if h.ordinals != nil {
		r.ordinals = h.ordinals.First(h.count)
	}
	if r.Vectors, err = collect(h.vectors, h.count); err != nil {
		return nil, err
	}
	for _, v := range r.Vectors {
		if text, ok := v.(vector.Text); ok {
			r.textBytes += len(text.Data) / max(1, h.count)
		}
	}
	r.terms, err = collect(h.terms, h.count)
	for term := range r.terms {
		if h.terms[term] == nil {
			r.terms[term] = r.payload()[h.carrierOf(term)]
		}
	}
	return r, err
}

// carrierOf returns the place in the payload of a column that has a term's values, or -1.
func (s *side) carrierOf(term int) int {
	column, ok := s.condition.Verbatim(s.which, term)
	return slices.IndexFunc(s.wants[s.payloadFrom:], func(want table.Want) bool {
		return ok && want.Speller == nil && want.Columns[0].Index == column.Index && arrow.TypeEqual(want.Columns[0].As.Type, column.As.Type)
	})
}

func collect(stores []vector.Store, rows int) (vectors []vector.Vector, err error) {
	vectors = make([]vector.Vector, len(stores))
	for i, store := range stores {
		if store == nil {
			vectors[i] = vector.Nulls(rows)
		} else if vectors[i], err = store.Vector(rows); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}
