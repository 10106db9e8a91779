package structs

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// batchRows keeps the structs of a batch in the cache while each field is visited.
const batchRows = 4096

// A row is a struct or a pointer to one.
type row struct {
	record
	size      uintptr
	isPointer bool
}

func rowOf[T any]() (r row, err error) {
	t := reflect.TypeFor[T]()
	if r.size, r.isPointer = t.Size(), t.Kind() == reflect.Pointer; r.isPointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return r, fault.Request("rows must be structs or pointers to them, not %s", reflect.TypeFor[T]())
	}
	r.record, err = recordOf(t, []reflect.Type{t})
	return r, err
}

func (r row) places(first place.Place, n int) []place.Place {
	places := make([]place.Place, n)
	for i := range places {
		places[i] = first.Plus(uintptr(i) * r.size)
	}
	return places
}

// A Reader reads a slice of structs, and then those of an iterator.
type Reader[T any] struct {
	row
	name string
	held []T
	rest iter.Seq2[T, error]
	// pull and stop are set once rest has been started.
	pull func() ([]T, error, bool)
	stop func()
}

// NewReader returns a reader, which must be closed. Either source may be nil.
// Messages call it what name makes of its type.
func NewReader[T any](name func(string) string, held []T, rest iter.Seq2[T, error]) (*Reader[T], error) {
	r, err := rowOf[T]()
	if err != nil {
		return nil, err
	}
	return &Reader[T]{row: r, name: name("[]" + cmp.Or(r.goType.Name(), "struct")), held: slices.Clip(held), rest: rest}, nil
}

// Close ends the iterator.
func (r *Reader[T]) Close() error {
	if r.stop != nil {
		r.stop()
	}
	return nil
}

// Describe describes the structs.
func (r *Reader[T]) Describe() table.Description {
	d := table.Description{
		Name:   r.name,
		Schema: table.FromArrow(arrow.NewSchema(r.fields(), nil)),
		Bytes:  int64(len(r.held)) * int64(r.goType.Size()),
	}
	if r.rest != nil {
		d.Bytes = table.UnknownSize
	}
	return d
}

// Notes is empty.
func (*Reader[T]) Notes() format.Notes { return format.Notes{} }

// Read converts batches in parallel. It ranges over the iterator once, and keeps
// its structs only if they will be read again.
func (r *Reader[T]) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	step, at := run.BatchRows(cmp.Or(request.BatchRows, batchRows)), 0
	if r.rest != nil && r.pull == nil {
		r.pull, r.stop = iter.Pull2(r.chunks(run, step))
	}
	return run.Each(func() (flow.Task, error) {
		var batch []T
		if at < len(r.held) {
			batch = r.held[at:min(at+step, len(r.held))]
		} else if r.rest != nil {
			var err error
			if batch, err, _ = r.pull(); err != nil {
				return nil, fmt.Errorf("%s: %w", r.name, err)
			}
			if request.Again {
				r.held = append(r.held, batch...)
			}
		}
		if len(batch) == 0 {
			return nil, nil
		}
		before := int64(at)
		at += len(batch)
		locate := func(row int) table.Place { return table.Place{Name: r.name, Line: before + int64(row) + 1} }
		return func(w *flow.Worker) error { return r.deliver(w, batch, locate, consume) }, nil
	})
}

// chunks yields the iterator's structs a batch at a time, since each switch to it has a cost.
func (r *Reader[T]) chunks(run *flow.Run, step int) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var chunk []T
		for item, err := range r.rest {
			if err = cmp.Or(err, run.Context.Err()); err != nil {
				yield(nil, err)
				return
			}
			if chunk = append(chunk, item); len(chunk) == step {
				if !yield(chunk, nil) {
					return
				}
				chunk = make([]T, 0, step)
			}
		}
		yield(chunk, nil)
	}
}

func (r *Reader[T]) deliver(w *flow.Worker, batch []T, locate func(int) table.Place, consume func(*flow.Worker, format.Rows) error) error {
	a := w.Arena()
	defer w.Release(a)
	structs, fields := r.places(place.Of(batch), len(batch)), make([]place.Place, len(batch))
	for i := 0; r.isPointer && i < len(structs); i++ {
		if structs[i] = *place.At[place.Place](structs[i]); structs[i].IsNone() {
			return fmt.Errorf("%s is a nil pointer", locate(i))
		}
	}
	w.Run.Advance(int64(len(batch)) * int64(r.goType.Size()))
	return consume(w, format.Rows{Count: len(batch), Locate: locate, Column: func(i int) (vector.Vector, error) {
		m := r.members[i]
		v, err := m.encode(a, m.in(fields, structs))
		if err != nil {
			return nil, fmt.Errorf("%s, field %s: %s", locate(err.row), m.path, err.problem)
		}
		return v, nil
	}})
}
