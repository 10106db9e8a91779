package vector

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// Decode returns a dictionary array as rows taken from its values, and any other vector as it is.
func Decode(a *mem.Arena, v Vector) Vector {
	taken, isTaken := v.(Taken)
	if !isTaken {
		taken.From = v
	}
	from, ok := taken.From.(Array)
	switch {
	case !ok || from.DataType().ID() != arrow.DICTIONARY:
		return v
	case isTaken:
		return decode(a, inArena(a).take(from.Data(), taken.Selection), from.Lasting)
	}
	return decode(a, from.Data(), from.Lasting)
}

func decode(a *mem.Arena, data arrow.ArrayData, owner Owner) Taken {
	values := Array{array.MakeFromData(inArena(a).dictionaryOf(data)), owner}
	return Taken{values, Selection{Rows: indexes(a, data), Padded: nullCount(data) > 0}}
}

func dictionaryType(t arrow.DataType) *arrow.DictionaryType {
	return storageOf(t).(*arrow.DictionaryType)
}

// dictionaryOf allows for an empty array, which need not have a dictionary.
func (b builder) dictionaryOf(data arrow.ArrayData) arrow.ArrayData {
	if dictionary, _ := data.Dictionary().(*array.Data); dictionary != nil {
		return dictionary
	}
	return b.splice(splice{}, dictionaryType(data.DataType()).ValueType)
}

// indexes returns the entry of the dictionary that each row has, or NoRow.
func indexes(a *mem.Arena, data arrow.ArrayData) []uint32 {
	rows := mem.Make[uint32](a, data.Len())
	switch width := ByteWidth(dictionaryType(data.DataType()).IndexType); width {
	case 1:
		convert(rows, bufferOf[uint8](data, 1))
	case 2:
		convert(rows, bufferOf[uint16](data, 1))
	case 4:
		copy(rows, bufferOf[uint32](data, 1))
	default:
		convert(rows, bufferOf[uint64](data, 1))
	}
	for row := range nullRows(data) {
		rows[row] = NoRow
	}
	return rows
}

func convert[To, From uint8 | uint16 | uint32 | uint64](to []To, from []From) {
	for i, value := range from[:len(to)] {
		to[i] = To(value)
	}
}

// indexable reports that the indexes of a dictionary type can tell so many entries apart.
func indexable(t arrow.DataType, entries int) bool {
	index := dictionaryType(t).IndexType
	bits := 8 * ByteWidth(index)
	if arrow.IsSignedInteger(index.ID()) {
		bits--
	}
	return bits > 32 || entries <= 1<<bits
}

// indexed returns the array whose rows are these entries of a dictionary that is still to be set. It overwrites rows.
func (b builder) indexed(t arrow.DataType, rows []uint32, entries int) *array.Data {
	if !indexable(t, entries) {
		panic(overflow{fmt.Errorf("%d distinct values are too many for dictionary indexes of type %s", entries, dictionaryType(t).IndexType)})
	}
	present := mem.Make[byte](b.scratch, (len(rows)+7)/8)
	kernel.GatherBits(present, nil, 0, rows)
	for i, row := range rows {
		if row == NoRow {
			rows[i] = 0
		}
	}
	width := ByteWidth(dictionaryType(t).IndexType)
	stored := allocate[byte](b, len(rows)*width)
	switch width {
	case 1:
		convert(stored, rows)
	case 2:
		convert(mem.Cast[uint16](stored), rows)
	case 4:
		copy(stored, mem.Bytes(rows))
	default:
		convert(mem.Cast[uint64](stored), rows)
	}
	return newData(t, len(rows), b.validity(present, len(rows)), [][]byte{stored})
}

// encode makes a dictionary of the distinct values of a vector.
func (b builder) encode(v Vector, t arrow.DataType) *array.Data {
	valueType := dictionaryType(t).ValueType
	plain := inArena(b.scratch)
	plain.limit = b.limit
	values, u := plain.build(v, valueType), NewUnifier(valueType)
	rows := u.enter(b.scratch, values, true)
	data := b.indexed(t, rows, u.size)
	data.SetDictionary(b.dictionary(b, u.values(b.scratch)))
	return data
}

func shareDictionary(arrays []arrow.ArrayData) bool {
	return len(arrays) > 0 && !slices.ContainsFunc(arrays, func(data arrow.ArrayData) bool { return data.Dictionary() != arrays[0].Dictionary() })
}

func (b builder) spliceDictionaries(s splice, t arrow.DataType) *array.Data {
	if shareDictionary(s.sources) {
		data := newData(t, s.rows, b.spliceValidity(s), [][]byte{b.spliceFixed(s, ByteWidth(dictionaryType(t).IndexType))})
		data.SetDictionary(b.dictionary(b, b.dictionaryOf(s.sources[0])))
		return data
	}
	rows, values := unify(b.scratch, s, t)
	data := b.indexed(t, rows, values.Len())
	data.SetDictionary(b.dictionary(b, values))
	return data
}

// unify returns the rows of a splice of dictionary arrays as entries of one dictionary.
func unify(a *mem.Arena, s splice, t arrow.DataType) ([]uint32, arrow.ArrayData) {
	u, entries := NewUnifier(dictionaryType(t).ValueType), make([][]uint32, len(s.sources))
	for i, source := range s.sources {
		entries[i] = u.entries(a, source)
	}
	rows := mem.Make[uint32](a, s.rows)
	for at, st := range s.all() {
		if st.source != nowhere {
			copy(rows[at:], entries[st.source][st.from:][:st.rows])
			continue
		}
		for i := range st.rows {
			rows[at+i] = NoRow
		}
	}
	return rows, u.values(a)
}
