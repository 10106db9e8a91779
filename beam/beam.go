// Package tenonbeam joins Apache Beam PCollections. Each transform is Beam's
// CoGroupByKey, and then its namesake in package kv for each key and window.
//
// Both inputs need the same key type and windows, and both must be bounded or
// both unbounded. Keys are equal when they encode to the same bytes. Results
// have no order. A transform that cannot be built returns an error, which
// [beam.Must] turns into Beam's usual panic.
//
// Nothing need be registered beyond what Beam asks for the inputs themselves.
package tenonbeam

import (
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"
)

// A Pair is what the two sides hold for a key. It is an alias because Beam can
// rebuild an unnamed type on a worker, while a named one must be registered.
type Pair[L, R any] = struct {
	Left  L
	Right R
}

// An Optional is a side of an outer join. Present tells an absent side from a zero value.
type Optional[V any] = struct {
	Value   V
	Present bool
}

// Join pairs each left value with each right value of the same key and window.
// It takes KV<K, L> and KV<K, R>, and gives KV<K, Pair[L, R]>.
func Join(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "Join", left, right, paired(required, required))
}

// LeftOuterJoin is [Join] that also keeps left values with no match.
// It gives KV<K, Pair[L, Optional[R]]>.
func LeftOuterJoin(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "LeftOuterJoin", left, right, paired(required, optional))
}

// RightOuterJoin is [Join] that also keeps right values with no match.
// It gives KV<K, Pair[Optional[L], R]>.
func RightOuterJoin(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "RightOuterJoin", left, right, paired(optional, required))
}

// FullOuterJoin is [Join] that also keeps every value with no match.
// It gives KV<K, Pair[Optional[L], Optional[R]]>.
func FullOuterJoin(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "FullOuterJoin", left, right, paired(optional, optional))
}

// CoGroup gives each key of a window once, with all its values from each side,
// as KV<K, Pair[[]L, []R]>.
func CoGroup(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "CoGroup", left, right, func(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
		pair, err := pairType(left, right, reflect.SliceOf, reflect.SliceOf)
		if err != nil {
			return beam.PCollection{}, err
		}
		return perKey(s, left, right, &coGroupFn{beam.EncodedType{T: pair}}, beam.TypeDefinition{Var: beam.ZType, T: pair})
	})
}

// SubtractByKey keeps each left element whose key the right lacks in its window,
// duplicates too. It takes KV<K, L> and KV<K, R>, and gives KV<K, L>.
func SubtractByKey(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "SubtractByKey", left, right, func(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
		return perKey(s, left, right, subtractByKeyFn)
	})
}

// Intersection gives the distinct elements that both sides have in a window.
// The inputs are of one type, which is not KV.
func Intersection(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "Intersection", left, right, onElements(intersectionFn))
}

// Subtract gives the distinct left elements that the right lacks in a window.
// The inputs are of one type, which is not KV.
func Subtract(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
	return transform(s, "Subtract", left, right, onElements(subtractFn))
}

type builder func(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error)

func transform(s beam.Scope, name string, left, right beam.PCollection, build builder) (beam.PCollection, error) {
	if !s.IsValid() || !left.IsValid() || !right.IsValid() {
		return beam.PCollection{}, fmt.Errorf("%s needs a valid scope and two valid PCollections", name)
	}
	out, err := build(s.Scope("tenon."+name), left, right)
	if err != nil {
		return beam.PCollection{}, fmt.Errorf("%s: %w", name, err)
	}
	return out, nil
}

func paired(leftSide, rightSide presence) builder {
	return func(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
		pair, err := pairType(left, right, leftSide.typeOf, rightSide.typeOf)
		if err != nil {
			return beam.PCollection{}, err
		}
		fn := &joinFn{beam.EncodedType{T: pair}, leftSide, rightSide}
		return perKey(s, left, right, fn, beam.TypeDefinition{Var: beam.ZType, T: pair})
	}
}

func onElements(fn setFn) builder {
	return func(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error) {
		var keyed []beam.PCollection
		for _, in := range []beam.PCollection{left, right} {
			if in.Type().Class() == typex.Composite {
				return beam.PCollection{}, fmt.Errorf("an input is %v: drop its keys or values, or put both in a struct", in.Type())
			}
			out, err := beam.TryParDo(s, asKeyFn, in)
			if err != nil {
				return beam.PCollection{}, err
			}
			keyed = append(keyed, out...)
		}
		return perKey(s, keyed[0], keyed[1], fn)
	}
}

// perKey applies a DoFn to both sides' values for each key and window.
func perKey(s beam.Scope, left, right beam.PCollection, doFn any, options ...beam.Option) (beam.PCollection, error) {
	grouped, err := beam.TryCoGroupByKey(s, left, right)
	if err != nil {
		return beam.PCollection{}, err
	}
	out, err := beam.TryParDo(s, doFn, grouped, options...)
	if err != nil {
		return beam.PCollection{}, err
	}
	return out[0], nil
}
