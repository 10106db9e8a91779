package vector

import (
	"fmt"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/tenon/tenon/internal/mem"
)

// A splice is stretches of some arrays of one type, end to end. Taking rows,
// copying, concatenating and padding are all splices.
type splice struct {
	sources   []arrow.ArrayData
	stretches []stretch
	rows      int
}

// A stretch is rows that follow one another in a source.
type stretch struct{ source, from, rows int }

// nowhere is the source of missing values.
const nowhere = -1

func whole(sources ...arrow.ArrayData) splice {
	s := splice{sources: sources}
	for i, source := range sources {
		s.add(i, 0, source.Len())
	}
	return s
}

func (s *splice) add(source, from, rows int) {
	if rows == 0 {
		return
	}
	s.rows += rows
	if n := len(s.stretches); n > 0 {
		if last := &s.stretches[n-1]; last.source == source && (source == nowhere || last.from+last.rows == from) {
			last.rows += rows
			return
		}
	}
	s.stretches = append(s.stretches, stretch{source, from, rows})
}

// all yields each stretch with the row of the result where it starts.
func (s splice) all() iter.Seq2[int, stretch] {
	return func(yield func(int, stretch) bool) {
		at := 0
		for _, st := range s.stretches {
			if !yield(at, st) {
				return
			}
			at += st.rows
		}
	}
}

// child returns an empty splice of one child of each source.
func (s splice) child(i int) splice {
	child := splice{sources: make([]arrow.ArrayData, len(s.sources))}
	for n, source := range s.sources {
		child.sources[n] = source.Children()[i]
	}
	return child
}

// Concatenate returns arrays of one type as one array on Go's heap, which refers to nothing of theirs.
func Concatenate(scratch *mem.Arena, parts ...arrow.ArrayData) (_ arrow.ArrayData, err error) {
	defer catchOverflow(&err)
	return copying(scratch, new(mem.Heap).Take).splice(whole(parts...), parts[0].DataType()), nil
}

func (b builder) splice(s splice, t arrow.DataType) *array.Data {
	switch storage := storageOf(t).(type) {
	case *arrow.NullType:
		return newData(t, s.rows, nil, nil)
	case *arrow.BooleanType:
		return newData(t, s.rows, b.spliceValidity(s), [][]byte{b.spliceBits(s, func(source arrow.ArrayData) []byte { return bufferBytes(source, 1) })})
	case *arrow.DictionaryType:
		return b.spliceDictionaries(s, t)
	case arrow.FixedWidthDataType:
		return newData(t, s.rows, b.spliceValidity(s), [][]byte{b.spliceFixed(s, storage.BitWidth()/8)})
	case *arrow.StringType, *arrow.BinaryType:
		return spliceText[int32](b, s, t)
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return spliceText[int64](b, s, t)
	case *arrow.StringViewType, *arrow.BinaryViewType:
		return b.ownViews(t, mem.Cast[view](b.spliceFixed(s, viewBytes)), b.spliceValidity(s), s)
	case *arrow.ListType, *arrow.MapType:
		return spliceLists[int32](b, s, t)
	case *arrow.LargeListType:
		return spliceLists[int64](b, s, t)
	case *arrow.ListViewType:
		return spliceListViews[int32](b, s, t)
	case *arrow.LargeListViewType:
		return spliceListViews[int64](b, s, t)
	case *arrow.FixedSizeListType:
		return newData(t, s.rows, b.spliceValidity(s), nil, b.spliceAligned(s, storage, int(storage.Len()))...)
	case *arrow.StructType:
		return newData(t, s.rows, b.spliceValidity(s), nil, b.spliceAligned(s, storage, 1)...)
	case *arrow.SparseUnionType:
		return newData(t, s.rows, nil, [][]byte{b.spliceCodes(s, storage)}, b.spliceAligned(s, storage, 1)...)
	case *arrow.DenseUnionType:
		return b.spliceDenseUnion(s, t)
	case *arrow.RunEndEncodedType:
		return b.spliceRuns(s, t)
	}
	panic(fmt.Sprintf("columns of type %s are not supported", t))
}

func (b builder) spliceValidity(s splice) []byte {
	for _, st := range s.stretches {
		if st.source == nowhere || validityOf(s.sources[st.source]) != nil {
			return b.spliceBits(s, validityOf)
		}
	}
	return nil
}

// spliceBits takes a nil bitmap to have every bit set.
func (b builder) spliceBits(s splice, bitmapOf func(arrow.ArrayData) []byte) []byte {
	const short = 32
	bits := allocate[byte](b, (s.rows+7)/8)
	clear(bits)
	for at, st := range s.all() {
		if st.source == nowhere {
			continue
		}
		source := s.sources[st.source]
		switch bitmap, from := bitmapOf(source), source.Offset()+st.from; {
		case bitmap == nil:
			bitutil.SetBitsTo(bits, int64(at), int64(st.rows), true)
		case st.rows > short:
			bitutil.CopyBitmap(bitmap, from, st.rows, bits, at)
		default:
			for i := range st.rows {
				bitutil.SetBitTo(bits, at+i, bitutil.BitIsSet(bitmap, from+i))
			}
		}
	}
	return bits
}

func (b builder) spliceFixed(s splice, width int) []byte {
	values := allocate[byte](b, s.rows*width)
	for at, st := range s.all() {
		if into := values[at*width:][:st.rows*width]; st.source == nowhere {
			clear(into)
		} else {
			copy(into, valueBytes(s.sources[st.source], width)[st.from*width:])
		}
	}
	return values
}

// spliceOffsets returns the offsets of the rows, and adds the stretches that they span to inner.
func spliceOffsets[Offset int32 | int64](b builder, s splice, t arrow.DataType, inner *splice) []byte {
	offsets := allocate[Offset](b, s.rows+1)
	offsets[0] = 0
	for at, st := range s.all() {
		ends, start := offsets[at+1:][:st.rows], Offset(inner.rows)
		if st.source == nowhere {
			for i := range ends {
				ends[i] = start
			}
			continue
		}
		from := bufferOf[Offset](s.sources[st.source], 1)[st.from:][:st.rows+1]
		for i, end := range from[1:] {
			ends[i] = end - from[0] + start
		}
		inner.add(st.source, int(from[0]), int(from[st.rows]-from[0]))
	}
	checkOffset[Offset](inner.rows, t)
	return mem.Bytes(offsets)
}

func spliceText[Offset int32 | int64](b builder, s splice, t arrow.DataType) *array.Data {
	var bytes splice
	offsets := spliceOffsets[Offset](b, s, t, &bytes)
	data := allocate[byte](b, bytes.rows)
	for at, st := range bytes.all() {
		copy(data[at:], bufferBytes(s.sources[st.source], 2)[st.from:][:st.rows])
	}
	return newData(t, s.rows, b.spliceValidity(s), [][]byte{offsets, data})
}
