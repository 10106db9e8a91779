package structs

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A record is a struct.
type record struct {
	goType  reflect.Type
	members []member
}

func recordOf(t reflect.Type, within []reflect.Type) (record, error) {
	members, err := membersOf(t, within)
	if err == nil && len(members) == 0 {
		err = fault.Request("%s has no exported field to make a column of", t)
	}
	for i, m := range members {
		if first := slices.IndexFunc(members, func(other member) bool { return other.name == m.name }); first < i {
			err = &fault.ColumnError{Kind: fault.ErrDuplicatedColumns, Columns: []string{m.name}, Message: fmt.Sprintf(
				"fields %s and %s are both the column %q: rename one with `tenon:\"name\"`", members[first].path, m.path, m.name)}
		}
	}
	return record{t, members}, err
}

func (c record) fields() []arrow.Field {
	fields := make([]arrow.Field, len(c.members))
	for i, m := range c.members {
		fields[i] = m.field()
	}
	return fields
}

func (c record) describe() arrow.Field { return arrow.Field{Type: arrow.StructOf(c.fields()...)} }

func (c record) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	children, fields := make([]arrow.ArrayData, len(c.members)), make([]place.Place, len(places))
	for i, m := range c.members {
		v, err := m.encode(a, m.in(fields, places))
		if err != nil {
			return nil, &cellError{err.row, m.path + ": " + err.problem}
		}
		children[i] = vector.ToArrow(a, v, m.describe().Type).Data()
	}
	return vector.Nest(c.describe().Type, len(places), validityOf(a, places), nil, children...), nil
}

// A binding is a member and the column that fills it.
type binding struct {
	member
	column int
	decode decoder
}

func (c record) bind(table string, columns []arrow.Field, zone *time.Location) (bindings []binding, err error) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	for _, m := range c.members {
		b := binding{member: m}
		if b.column, err = m.find(table, names); err != nil {
			return nil, err
		}
		if b.decode, err = m.decoder(columns[b.column].Type, zone); err != nil {
			cause := *err.(*fault.ColumnError) //nolint:errorlint // decoders return nothing else
			cause.Table, cause.Columns = table, []string{names[b.column]}
			cause.Message = fmt.Sprintf("%s, column %q, for field %s: %s", table, names[b.column], m.path, cause.Message)
			return nil, &cause
		}
		bindings = append(bindings, b)
	}
	return bindings, nil
}

func (c record) decoder(from arrow.DataType, zone *time.Location) (decoder, error) {
	storage, ok := value.Storage(from).(*arrow.StructType)
	if value.Family(from) == value.Null {
		storage = c.describe().Type.(*arrow.StructType)
	} else if !ok {
		return nil, wrongType(from, c.goType)
	}
	bindings, err := c.bind("the struct", storage.Fields(), zone)
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		structs := vector.ToArrow(a, value.Plain(a, v), storage).(*array.Struct)
		if err := require(structs, c.goType, places); err != nil {
			return err
		}
		fields := make([]place.Place, len(places))
		for _, b := range bindings {
			if err := b.decode(a, vector.Array{Array: structs.Field(b.column)}, b.in(fields, places)); err != nil {
				return &cellError{err.row, b.path + ": " + err.problem}
			}
		}
		return nil
	}, err
}

// A list is a slice. Nil is missing.
type list struct {
	item     codec
	itemType reflect.Type
}

func (c list) describe() arrow.Field {
	return arrow.Field{Type: arrow.ListOf(c.item.describe().Type), Nullable: true}
}

// inRow turns an error about an item into one about its list.
func inRow(err *cellError, offsets []int32) *cellError {
	after, _ := slices.BinarySearch(offsets, int32(err.row)+1)
	return &cellError{after - 1, fmt.Sprintf("item %d: %s", err.row-int(offsets[after-1])+1, err.problem)}
}

func (c list) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	var items []place.Place
	firsts, offsets := make([]place.Place, len(places)), mem.Zeroed[int32](a, len(places)+1)
	for row, p := range places {
		n := 0
		if !p.IsNone() {
			firsts[row], n = p.Items()
		}
		if len(items)+n > math.MaxInt32 {
			return nil, &cellError{row, "the slices of one batch have over 2 billion items"}
		}
		for i := range n {
			items = append(items, firsts[row].Plus(uintptr(i)*c.itemType.Size()))
		}
		offsets[row+1] = int32(len(items))
	}
	v, err := c.item.encode(a, items)
	if err != nil {
		return nil, inRow(err, offsets)
	}
	return vector.Nest(c.describe().Type, len(places), validityOf(a, firsts), offsets, vector.ToArrow(a, v, c.item.describe().Type).Data()), nil
}

func (c list) decoder(from arrow.DataType, zone *time.Location) (decoder, error) {
	storage, ok := value.Storage(from).(arrow.ListLikeType)
	if value.Family(from) == value.Null {
		storage = arrow.ListOf(arrow.Null)
	} else if !ok {
		return nil, wrongType(from, reflect.SliceOf(c.itemType))
	}
	decode, err := c.item.decoder(storage.Elem(), zone)
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		lists := vector.ToArrow(a, value.Plain(a, v), storage).(array.ListLike)
		rows, offsets := itemRows(a, lists, places)
		all, items := place.New(c.itemType, len(rows)), make([]place.Place, len(rows))
		for i := range items {
			items[i] = all.Plus(uintptr(i) * c.itemType.Size())
		}
		for row, p := range places {
			if n := int(offsets[row+1] - offsets[row]); n > 0 {
				p.SetItems(items[offsets[row]], n)
			} else if !p.IsNone() && lists.IsValid(row) {
				p.SetItems(all, 0)
			}
		}
		if err := decode(a, vector.Take(a, vector.Array{Array: lists.ListValues()}, vector.Selection{Rows: rows}), items); err != nil {
			return inRow(err, offsets)
		}
		return nil
	}, err
}

// itemRows returns the items of the lists that have a place, and where each list starts among them.
func itemRows(a *mem.Arena, lists array.ListLike, places []place.Place) (rows []uint32, offsets []int32) {
	offsets = mem.Zeroed[int32](a, len(places)+1)
	for row, p := range places {
		if !p.IsNone() && lists.IsValid(row) {
			for from, to := lists.ValueOffsets(row); from < to; from++ {
				rows = append(rows, uint32(from))
			}
		}
		offsets[row+1] = int32(len(rows))
	}
	return rows, offsets
}
