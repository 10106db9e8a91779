package tenonbeam

import (
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/coder"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"
)

// A presence says whether a side of a Pair may be absent.
type presence bool

const (
	required presence = false
	optional presence = true
)

// typeOf gives V or Optional[V].
func (p presence) typeOf(value reflect.Type) reflect.Type {
	if p == required {
		return value
	}
	return reflect.StructOf([]reflect.StructField{{Name: "Value", Type: value}, {Name: "Present", Type: reflect.TypeFor[bool]()}})
}

// set fills a side of a Pair with a value that is present.
func (p presence) set(side reflect.Value, value any) {
	if p == optional {
		side.Field(1).SetBool(true)
		side = side.Field(0)
	}
	side.Set(reflect.ValueOf(value))
}

// pairType gives the Pair of the inputs' value types, each as its function wraps it.
func pairType(left, right beam.PCollection, wrapLeft, wrapRight func(reflect.Type) reflect.Type) (reflect.Type, error) {
	l, err := valueType(left)
	if err != nil {
		return nil, err
	}
	r, err := valueType(right)
	if err != nil {
		return nil, err
	}
	return reflect.StructOf([]reflect.StructField{{Name: "Left", Type: wrapLeft(l)}, {Name: "Right", Type: wrapRight(r)}}), nil
}

func valueType(in beam.PCollection) (reflect.Type, error) {
	if !typex.IsKV(in.Type()) {
		return nil, fmt.Errorf("an input is %v, not KV: give its elements keys first", in.Type())
	}
	value := in.Type().Components()[1].Type()
	// A Pair is encoded as a row, which ignores its fields' own coders and drops what is unexported.
	for t := value; ; t = t.Elem() {
		if coder.LookupCustomCoder(t) != nil {
			return nil, fmt.Errorf("%v has a coder of its own, which Beam would not use inside a Pair: join its encoded bytes instead", t)
		}
		if t.Kind() != reflect.Slice {
			return value, nil
		}
	}
}
