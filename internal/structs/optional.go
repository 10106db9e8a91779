package structs

import (
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// An optional is a type that can say that its value is missing.
type optional struct {
	inner codec
	wrapper
}

// A wrapper is one way of saying so.
type wrapper interface {
	// unwrap returns the place of the value, if it is there.
	unwrap(p place.Place) place.Place
	// fill marks each value as present, and replaces its place with that of the value.
	fill(places []place.Place)
}

func (c optional) describe() arrow.Field {
	return arrow.Field{Type: c.inner.describe().Type, Nullable: true}
}

func (c optional) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	values := make([]place.Place, len(places))
	for row, p := range places {
		if !p.IsNone() {
			values[row] = c.unwrap(p)
		}
	}
	return c.inner.encode(a, values)
}

func (c optional) decoder(from arrow.DataType, zone *time.Location) (decoder, error) {
	decode, err := c.inner.decoder(from, zone)
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		present := append([]place.Place(nil), places...)
		if storage := value.Storage(from); vector.IsText(storage) || storage.ID() == arrow.NULL {
			cells := vector.ToText(a, value.Plain(a, v))
			for row := range present {
				if cells.IsMissing(row) {
					present[row] = place.Place{}
				}
			}
		} else {
			for row := range vector.NullRows(vector.ToArrow(a, value.Plain(a, v), storage)) {
				present[row] = place.Place{}
			}
		}
		c.fill(present)
		return decode(a, v, present)
	}, err
}

type pointer struct{ to reflect.Type }

func (pointer) unwrap(p place.Place) place.Place { return *place.At[place.Place](p) }

func (w pointer) fill(places []place.Place) {
	values := place.New(w.to, len(places))
	for row, p := range places {
		if !p.IsNone() {
			places[row] = values.Plus(uintptr(row) * w.to.Size())
			*place.At[place.Place](p) = places[row]
		}
	}
}

// flagged is a struct that starts with the value, and has a bool that says it is valid.
type flagged struct{ valid uintptr }

func (w flagged) unwrap(p place.Place) place.Place {
	if *place.At[bool](p.Plus(w.valid)) {
		return p
	}
	return place.Place{}
}

func (w flagged) fill(places []place.Place) {
	for _, p := range places {
		if !p.IsNone() {
			*place.At[bool](p.Plus(w.valid)) = true
		}
	}
}

// zeroless is a field tagged omitzero, whose zero value stands for a missing one.
type zeroless struct{ goType reflect.Type }

func (w zeroless) unwrap(p place.Place) place.Place {
	if w.goType == timeType && place.At[time.Time](p).IsZero() || p.Value(w.goType).IsZero() {
		return place.Place{}
	}
	return p
}

func (zeroless) fill([]place.Place) {}
