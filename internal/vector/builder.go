package vector

import (
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A builder makes arrays that start at offset 0 and hold only their own rows.
type builder struct {
	scratch *mem.Arena
	// memory returns room for a buffer of the result, with Slack that is free until the next call.
	memory func(size int) []byte
	// isLarge, if set, reports that the result will have left the cache before anybody reads it.
	isLarge func() bool
	limit   int
	// dictionary returns a dictionary as the result may refer to it.
	dictionary func(builder, arrow.ArrayData) arrow.ArrayData
}

// An overflow is the panic value when rows do not fit in one array.
type overflow struct{ error }

func catchOverflow(err *error) {
	switch cause := recover().(type) {
	case nil:
	case overflow:
		*err = cause.error
	default:
		panic(cause)
	}
}

// inArena returns a builder whose arrays last as long as a and the dictionaries they came with.
func inArena(a *mem.Arena) builder {
	return builder{
		scratch: a, limit: math.MaxInt,
		memory:     func(size int) []byte { return mem.Make[byte](a, size) },
		dictionary: func(_ builder, dictionary arrow.ArrayData) arrow.ArrayData { return dictionary },
	}
}

// copying returns a builder whose arrays refer to nothing of their sources. It copies each dictionary once.
func copying(scratch *mem.Arena, memory func(size int) []byte) builder {
	var copies memo[arrow.ArrayData]
	return builder{scratch: scratch, memory: memory, limit: math.MaxInt, dictionary: func(b builder, dictionary arrow.ArrayData) arrow.ArrayData {
		b.memory, b.limit = memory, math.MaxInt
		return copies.of(dictionary, func(dictionary arrow.ArrayData) arrow.ArrayData {
			return b.splice(whole(dictionary), dictionary.DataType())
		})
	}}
}

func (b builder) check(size int) {
	if size > b.limit {
		panic(overflow{errors.New("the rows are too large for one batch")})
	}
}

func allocate[T mem.Plain](b builder, n int) []T {
	b.check(n * mem.SizeOf[T]())
	return mem.Cast[T](b.memory(n * mem.SizeOf[T]()))
}

// spout returns the way to fill a buffer of the result.
func (b builder) spout(out []byte) kernel.Spout {
	if b.isLarge == nil || !b.isLarge() {
		return kernel.Into(out)
	}
	return kernel.Streaming(out, mem.Make[byte](b.scratch, kernel.StageSize))
}

// build returns a forced vector as an array of type t.
func (b builder) build(v Vector, t arrow.DataType) *array.Data {
	if _, ok := v.(Nulls); ok {
		var nulls splice
		nulls.add(nowhere, 0, v.Len())
		return b.splice(nulls, t)
	}
	taken, isTaken := v.(Taken)
	if !isTaken {
		taken.From = v
	}
	from, isArray := taken.From.(Array)
	isArray = isArray && storageOf(from.DataType()).ID() == storageOf(t).ID()
	switch storage := storageOf(t); {
	case isArray && isTaken && !IsText(storage):
		return retyped(b.take(from.Data(), taken.Selection), t)
	case isArray && !isTaken:
		return b.splice(whole(from.Data()), t)
	case storage.ID() == arrow.DICTIONARY:
		return b.encode(v, t)
	}
	return b.text(v, t)
}

// retyped returns data, which nothing else refers to, as an array of t, which is laid out alike.
func retyped(data *array.Data, t arrow.DataType) *array.Data {
	if data.DataType().ID() == t.ID() {
		return data
	}
	same := array.NewData(t, data.Len(), data.Buffers(), data.Children(), data.NullN(), 0)
	if storageOf(t).ID() == arrow.DICTIONARY {
		same.SetDictionary(data.Dictionary())
	}
	return same
}
