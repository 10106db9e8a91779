package tenonbeam

import (
	"iter"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/tenon/tenon/kv"
)

// The DoFns are written over Beam's type variables, so one registration serves every
// caller: T is the key, V the left value, X the right value and Z the Pair.
func init() {
	register.DoFn4x0[beam.T, func(*beam.V) bool, func(*beam.X) bool, func(beam.T, beam.Z)](&joinFn{})
	register.DoFn4x0[beam.T, func(*beam.V) bool, func(*beam.X) bool, func(beam.T, beam.Z)](&coGroupFn{})
	register.Function4x0(subtractByKeyFn)
	register.Function4x0(intersectionFn)
	register.Function4x0(subtractFn)
	register.Function1x2(asKeyFn)
	register.Iter1[beam.V]()
	register.Iter1[beam.X]()
	register.Emitter1[beam.T]()
	register.Emitter2[beam.T, beam.V]()
	register.Emitter2[beam.T, beam.Z]()
}

// sameKey stands for a group's key, which Beam has compared already and Go may be unable to.
type sameKey struct{}

func keyed[V any](next func(*V) bool) iter.Seq2[sameKey, V] {
	return func(yield func(sameKey, V) bool) {
		for value := new(V); next(value); {
			if !yield(sameKey{}, *value) {
				return
			}
		}
	}
}

// keyIfAny gives the group's key once if a side has it.
func keyIfAny[V any](next func(*V) bool) iter.Seq[sameKey] {
	return func(yield func(sameKey) bool) {
		if next(new(V)) {
			yield(sameKey{})
		}
	}
}

type joinFn struct {
	Pair        beam.EncodedType
	Left, Right presence
}

func (f *joinFn) ProcessElement(key beam.T, left func(*beam.V) bool, right func(*beam.X) bool, emit func(beam.T, beam.Z)) {
	for _, p := range kv.FullOuterJoin(keyed(left), keyed(right)) {
		if !p.Left.Present && f.Left == required || !p.Right.Present && f.Right == required {
			return // That side has nothing for this key.
		}
		pair := reflect.New(f.Pair.T).Elem()
		if p.Left.Present {
			f.Left.set(pair.Field(0), p.Left.Value)
		}
		if p.Right.Present {
			f.Right.set(pair.Field(1), p.Right.Value)
		}
		emit(key, pair.Interface())
	}
}

type coGroupFn struct {
	Pair beam.EncodedType
}

func (f *coGroupFn) ProcessElement(key beam.T, left func(*beam.V) bool, right func(*beam.X) bool, emit func(beam.T, beam.Z)) {
	pair := reflect.New(f.Pair.T).Elem()
	appendAll(pair.Field(0), left)
	appendAll(pair.Field(1), right)
	emit(key, pair.Interface())
}

func appendAll[V any](list reflect.Value, next func(*V) bool) {
	for _, value := range keyed(next) {
		list.Set(reflect.Append(list, reflect.ValueOf(value)))
	}
}

func subtractByKeyFn(key beam.T, left func(*beam.V) bool, right func(*beam.X) bool, emit func(beam.T, beam.V)) {
	for _, value := range kv.SubtractByKey(keyed(left), keyed(right)) {
		emit(key, value)
	}
}

// asKeyFn makes an element its own key. The value is never looked at.
func asKeyFn(element beam.T) (beam.T, bool) { return element, true }

type setFn = func(element beam.T, left func(*beam.V) bool, right func(*beam.X) bool, emit func(beam.T))

func intersectionFn(element beam.T, left func(*beam.V) bool, right func(*beam.X) bool, emit func(beam.T)) {
	for range kv.Intersection(keyIfAny(left), keyIfAny(right)) {
		emit(element)
	}
}

func subtractFn(element beam.T, left func(*beam.V) bool, right func(*beam.X) bool, emit func(beam.T)) {
	for range kv.Subtract(keyIfAny(left), keyIfAny(right)) {
		emit(element)
	}
}
