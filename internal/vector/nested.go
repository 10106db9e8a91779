package vector

import (
	"math"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

func childType(t arrow.DataType, i int) arrow.DataType {
	return storageOf(t).(arrow.NestedType).Fields()[i].Type
}

func spliceLists[Offset int32 | int64](b builder, s splice, t arrow.DataType) *array.Data {
	items := s.child(0)
	offsets := spliceOffsets[Offset](b, s, t, &items)
	return newData(t, s.rows, b.spliceValidity(s), [][]byte{offsets}, b.splice(items, childType(t, 0)))
}

// hasShortLists reports that items are better picked one by one than copied a list at a time.
func hasShortLists(data arrow.ArrayData) bool {
	const short = 16
	return data.Children()[0].Len() <= min(short*data.Len(), math.MaxInt32)
}

func takeLists[Offset int32 | int64](b builder, data arrow.ArrayData, s Selection) *array.Data {
	stored, offsets := bufferOf[Offset](data, 1), allocate[Offset](b, s.Len()+1)
	from, to := mem.Make[uint32](b.scratch, s.Len()), mem.Make[uint32](b.scratch, s.Len())
	for i, row := range s.Rows {
		if from[i], to[i] = 0, 0; row != NoRow {
			from[i], to[i] = uint32(stored[row]), uint32(stored[row+1])
		}
	}
	count := 0
	for i := range from {
		offsets[i], count = Offset(count), count+int(to[i]-from[i])
	}
	offsets[s.Len()] = Offset(count)
	checkOffset[Offset](count, data.DataType())
	b.check(count)
	owners, items := mem.Make[uint32](b.scratch, count+kernel.SpreadSlack), mem.Make[uint32](b.scratch, count+kernel.SpreadSlack)
	kernel.Spread(owners, items, from, to, 0, count)
	values := b.take(data.Children()[0], Selection{Rows: items[:count], Increasing: s.Increasing})
	return newData(data.DataType(), s.Len(), b.takeValidity(data, s), [][]byte{mem.Bytes(offsets)}, values)
}

func spliceListViews[Offset int32 | int64](b builder, s splice, t arrow.DataType) *array.Data {
	items, offsets, sizes := s.child(0), allocate[Offset](b, s.rows), allocate[Offset](b, s.rows)
	for at, st := range s.all() {
		for i := range st.rows {
			offsets[at+i], sizes[at+i] = Offset(items.rows), 0
			if row := st.from + i; st.source != nowhere && !isNull(s.sources[st.source], row) {
				sizes[at+i] = bufferOf[Offset](s.sources[st.source], 2)[row]
				items.add(st.source, int(bufferOf[Offset](s.sources[st.source], 1)[row]), int(sizes[at+i]))
			}
		}
	}
	checkOffset[Offset](items.rows, t)
	return newData(t, s.rows, b.spliceValidity(s), [][]byte{mem.Bytes(offsets), mem.Bytes(sizes)}, b.splice(items, childType(t, 0)))
}

// spliceAligned returns children that have the same number of values for every row.
func (b builder) spliceAligned(s splice, t arrow.NestedType, each int) []arrow.ArrayData {
	children := make([]arrow.ArrayData, t.NumFields())
	for i, field := range t.Fields() {
		child := s.child(i)
		for _, st := range s.stretches {
			if st.source != nowhere {
				st.from += s.sources[st.source].Offset()
			}
			child.add(st.source, st.from*each, st.rows*each)
		}
		children[i] = b.splice(child, field.Type)
	}
	return children
}

// spliceCodes returns a union's type codes. It has no bitmap: a missing value is one of its first type.
func (b builder) spliceCodes(s splice, t arrow.UnionType) []byte {
	codes := b.spliceFixed(s, 1)
	for at, st := range s.all() {
		for i := 0; st.source == nowhere && i < st.rows; i++ {
			codes[at+i] = byte(t.TypeCodes()[0])
		}
	}
	return codes
}

func (b builder) spliceDenseUnion(s splice, t arrow.DataType) *array.Data {
	union := storageOf(t).(arrow.UnionType)
	codes, offsets, ids := b.spliceCodes(s, union), allocate[int32](b, s.rows), union.ChildIDs()
	members := make([]splice, union.NumFields())
	for i := range members {
		members[i] = s.child(i)
	}
	for at, st := range s.all() {
		for i := range st.rows {
			member, from := &members[ids[codes[at+i]]], 0
			if st.source != nowhere {
				from = int(bufferOf[int32](s.sources[st.source], 2)[st.from+i])
			}
			offsets[at+i] = int32(member.rows)
			member.add(st.source, from, 1)
		}
	}
	children := make([]arrow.ArrayData, len(members))
	for i, member := range members {
		checkOffset[int32](member.rows, t)
		children[i] = b.splice(member, childType(t, i))
	}
	return newData(t, s.rows, nil, [][]byte{codes, mem.Bytes(offsets)}, children...)
}

func (b builder) spliceRuns(s splice, t arrow.DataType) *array.Data {
	switch ByteWidth(childType(t, 0)) {
	case 2:
		return spliceRuns[int16](b, s, t)
	case 4:
		return spliceRuns[int32](b, s, t)
	}
	return spliceRuns[int64](b, s, t)
}

func spliceRuns[End int16 | int32 | int64](b builder, s splice, t arrow.DataType) *array.Data {
	checkOffset[End](s.rows, t)
	var ends []End
	values, last := s.child(1), stretch{}
	extend := func(source, run, end int) {
		if this := (stretch{source, run, 1}); this == last {
			ends[len(ends)-1] = End(end)
		} else {
			ends, last = append(ends, End(end)), this
			values.add(source, run, 1)
		}
	}
	for at, st := range s.all() {
		if st.source == nowhere {
			extend(nowhere, 0, at+st.rows)
			continue
		}
		source := s.sources[st.source]
		from, runs := source.Offset()+st.from, bufferOf[End](source.Children()[0], 1)
		run := sort.Search(source.Children()[0].Len(), func(i int) bool { return int(runs[i]) > from })
		for done := 0; done < st.rows; run++ {
			done = min(int(runs[run])-from, st.rows)
			extend(st.source, run, at+done)
		}
	}
	stored := mem.Bytes(append(allocate[End](b, len(ends))[:0], ends...))
	return newData(t, s.rows, nil, nil, newData(childType(t, 0), len(ends), nil, [][]byte{stored}), b.splice(values, childType(t, 1)))
}
