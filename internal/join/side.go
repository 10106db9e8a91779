package join

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A side reads one input.
type side struct {
	*execution
	which  table.Side
	source table.Source
	// wants has the key columns, then the condition's, then the payload.
	wants       []table.Want
	payloadFrom int
	// bare says that only the keys are of interest.
	bare bool
}

func (e *execution) newSide(which table.Side) *side {
	s := &side{execution: e, which: which, source: e.inputs[which]}
	for _, k := range e.plan.Keys {
		s.wants = append(s.wants, table.Values(k.Columns[which], k.Fields[which]))
	}
	if e.condition != nil {
		for _, column := range e.condition.Columns(which) {
			s.wants = append(s.wants, table.Values(column.Index, column.As))
		}
	}
	s.payloadFrom = len(s.wants)
	if s.wants = append(s.wants, e.layout.payload[which]...); usesRowNumber(s.wants) {
		s.source = numbered{s.source}
	}
	return s
}

// keysOnly returns the side without its payload.
func (s *side) keysOnly() *side {
	bare := *s
	bare.wants, bare.bare = s.wants[:s.payloadFrom], true
	return &bare
}

// rows are some rows of one side, ready to be matched.
type rows struct {
	table.Batch // its Vectors answer the side's wants
	*side
	keys  key.Keys
	terms []vector.Vector
	// textBytes is the average size of a held row's text.
	textBytes int
	// ordinals is set on rows that were spilled, and places on stored rows that a guard may have to name.
	ordinals []ordinal
	places   []packedPlace
}

func (r *rows) payload() []vector.Vector { return r.Vectors[r.payloadFrom:] }

// A feed calls consume with every batch of a side, and an arena that lasts as long as the batch.
type feed func(consume rowConsumer) error

type rowConsumer func(w *flow.Worker, a *mem.Arena, r *rows) error

func (s *side) feed(scan table.Scan) feed {
	scan.Wants, scan.Again = s.wants, scan.Again || s.scan.Again
	scan.KeepEmptyRows = s.which == table.Left && (s.plan.Operation == plan.Append || s.plan.Operation == plan.Update)
	return func(consume rowConsumer) error { return s.source.Scan(s.run, scan, s.preparing(consume)) }
}

func (s *side) preparing(consume rowConsumer) table.Consumer {
	return func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		r, err := s.prepare(a, batch)
		if err != nil {
			return err
		}
		return consume(w, a, r)
	}
}

func (s *side) prepare(a *mem.Arena, batch table.Batch) (*rows, error) {
	values, err := vector.ForceAll(a, batch.Vectors[:s.payloadFrom])
	if err != nil {
		return nil, err
	}
	batch.Vectors = slices.Concat(values, batch.Vectors[s.payloadFrom:])
	r := &rows{Batch: batch, side: s}
	keys := key.NewBuilder(a, batch.Rows, s.plan.NullsEqual)
	for i, k := range s.plan.Keys {
		keys.Read(k.Reader(s.which), k.Rule.IsText, values[i])
	}
	if s.condition != nil {
		batch.Vectors = values[len(s.plan.Keys):]
		prepared, err := s.condition.Prepare(a, s.which, batch)
		if err != nil {
			return nil, err
		}
		keys.StopEquatingNulls()
		for _, k := range prepared.Keys {
			keys.Add(k.Keys, k.IsText)
		}
		r.terms = prepared.Terms
	}
	r.keys = keys.Keys
	return r, nil
}

// batchRows returns preferred, or fewer if that many of these rows would be too large a batch.
func (r *rows) batchRows(preferred int) int {
	return max(1, min(r.run.BatchRows(preferred), r.run.BatchBytes()/max(1, r.textBytes)))
}

// take returns some of the rows.
func (r *rows) take(a *mem.Arena, picked vector.Selection) *rows {
	taken := *r
	taken.Rows, taken.Vectors = picked.Len(), vector.TakeAll(a, r.Vectors, picked)
	taken.keys, taken.terms = r.keys.Take(a, picked.Rows), vector.TakeAll(a, r.terms, picked)
	taken.ordinals, taken.places = gather(a, r.ordinals, picked.Rows), gather(a, r.places, picked.Rows)
	taken.Locate = func(row int) table.Place { return r.Locate(int(picked.Rows[row])) }
	return &taken
}

func gather[T ordinal | packedPlace](a *mem.Arena, values []T, picked []uint32) []T {
	if values == nil {
		return nil
	}
	taken := mem.Make[T](a, len(picked))
	kernel.Gather(taken, values, picked, 0)
	return taken
}

// locateStored is the Locate of rows that have outlived their batches.
func (r *rows) locateStored(row int) table.Place {
	switch {
	case r.places != nil:
		return r.guard.places.unpack(r.places[row])
	case r.ordinals != nil:
		row = int(r.ordinals[row].row())
	}
	return table.Place{Name: r.plan.Inputs[r.which].Name, Line: int64(row) + 1}
}

// keeps reports whether the vector of a want is needed once its batch is prepared.
func (s *side) keeps(want int) bool {
	return want >= s.payloadFrom || want < len(s.plan.Keys) && (!s.isSpelledByKeys(want) || s.quotesCells()) && !s.isItsWords() && !s.bare
}

// quotesCells reports that a message may have to give a row's key as it was written, which normalized words cannot.
func (s *side) quotesCells() bool {
	return s.plan.Equality.Normalize != 0 && !s.bare &&
		(s.guard.namesRows(s.which) || s.plan.Guards.MaxRows != nil || s.plan.Conflicts != plan.IgnoreConflicts)
}

func (s *side) termTypes() []arrow.DataType {
	if s.condition == nil || s.bare {
		return nil
	}
	return s.condition.Terms(s.which)
}

// isSpelledByKeys reports that a key column can be printed from its words, so its values need not be held.
func (s *side) isSpelledByKeys(column int) bool {
	k := s.plan.Keys[column]
	return k.Rule.IsText && value.Family(k.Fields[table.Left].Type) == value.Text && value.Family(k.Fields[table.Right].Type) == value.Text
}

// isItsWords reports that the only key column has its words as its values, so those need not be held.
func (s *side) isItsWords() bool {
	keys := s.plan.Keys
	return len(keys) == 1 && s.condition == nil && !s.plan.NullsEqual &&
		keys[0].Fields[table.Left].Type.ID() == arrow.INT64 && keys[0].Fields[table.Right].Type.ID() == arrow.INT64
}

// A formatter spells values.
type formatter func(a *mem.Arena, v vector.Vector, t arrow.DataType) vector.Text

// keyTexts returns the key columns of some rows as text.
func (r *rows) keyTexts(a *mem.Arena, picked []uint32, format formatter) []vector.Text {
	texts := make([]vector.Text, len(r.plan.Keys))
	keys, textColumns := r.keys.Take(a, picked), 0
	for i, k := range r.plan.Keys {
		switch {
		case r.isSpelledByKeys(i):
			texts[i] = keys.Text(a, textColumns)
		case r.isItsWords():
			texts[i] = format(a, keys.Integers(a), arrow.PrimitiveTypes.Int64)
		default:
			texts[i] = format(a, vector.Take(a, r.Vectors[i], vector.Selection{Rows: picked}), k.Fields[r.which].Type)
		}
		if k.Rule.IsText {
			textColumns++
		}
	}
	return texts
}

// labels returns the keys of some rows.
func (r *rows) labels(a *mem.Arena, picked []uint32) [][]string {
	labels := make([][]string, len(picked))
	for _, text := range r.keyTexts(a, picked, value.Format) {
		for i := range labels {
			labels[i] = append(labels[i], string(text.At(i)))
		}
	}
	return labels
}

// label returns the key of one row, as it was written.
func (r *rows) label(a *mem.Arena, row uint32) []string {
	picked := vector.Selection{Rows: []uint32{row}}
	cells := r.labels(a, picked.Rows)[0]
	for i, k := range r.plan.Keys {
		if r.quotesCells() {
			cells[i] = string(value.Format(a, vector.Take(a, r.Vectors[i], picked), k.Fields[r.which].Type).At(0))
		}
	}
	return cells
}
