// Package structs turns Go structs into the columns of a table, and back.
//
// Reflection is used once, to choose a codec for each field. A codec then
// works on a whole column, given the place of each of its values.
package structs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/vector"
)

// A codec converts the values of one Go type.
type codec interface {
	// describe returns the column that the values make, without a name.
	describe() arrow.Field
	// encode returns the values as a column. Where there is no place, the value is missing.
	encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError)
	// decoder returns how to read a column of type from, or why that cannot be.
	decoder(from arrow.DataType, zone *time.Location) (decoder, error)
}

// A decoder stores the rows of a forced column in zero values. It skips rows that have no place.
type decoder func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError

// A cellError is a value that does not fit.
type cellError struct {
	row     int
	problem string
}

// A tag is the options behind the name in `tenon:"name,omitzero"`.
type tag []string

func (t tag) has(option string) bool { return slices.Contains(t, option) }

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	tagOptions   = []string{"omitzero", "date", "s", "ms", "us", "ns"}
)

// codecOf is given the types that t is a part of, to refuse one that contains itself.
func codecOf(t reflect.Type, options tag, within []reflect.Type) (codec, error) {
	if slices.Contains(within, t) {
		return nil, fmt.Errorf("%s contains itself", t)
	}
	if c := flatCodec(t, options); c != nil {
		return c, nil
	}
	within = append(within, t)
	switch {
	case t.Kind() == reflect.Pointer:
		inner, err := codecOf(t.Elem(), options, within)
		return optional{inner, pointer{t.Elem()}}, err
	case t.Kind() == reflect.Slice:
		inner, err := codecOf(t.Elem(), options, within)
		return list{inner, t.Elem()}, err
	case isSQLNull(t):
		inner, err := codecOf(t.Field(0).Type, options, within)
		return optional{inner, flagged{t.Field(1).Offset}}, err
	case t.Kind() == reflect.Struct:
		return recordOf(t, within)
	}
	return nil, fmt.Errorf("no column can hold a %s", t)
}

func flatCodec(t reflect.Type, options tag) codec {
	switch kind := t.Kind(); {
	case kind == reflect.Struct && t.ConvertibleTo(timeType):
		return instantOf(options)
	case t == durationType:
		return number[int64]{t, arrow.FixedWidthTypes.Duration_ns}
	case kind == reflect.Bool:
		return boolean{t}
	case kind == reflect.String:
		return text{t}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return blob{t}
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8 && t.Len() > 0:
		return byteArray{t}
	}
	return numberOf(t)
}

// isSQLNull recognises sql.Null and its older kin, which are a value and then Valid.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// A member is a field of a struct, or of one embedded in it.
type member struct {
	codec
	// name is the column's, and path the field's for messages.
	name, path string
	offset     uintptr
}

func membersOf(t reflect.Type, within []reflect.Type) (members []member, err error) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("tenon"), ",")
		switch {
		case name == "-":
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct && !field.Type.ConvertibleTo(timeType) && !isSQLNull(field.Type):
			embedded, err := membersOf(field.Type, within)
			if err != nil {
				return nil, err
			}
			for _, m := range embedded {
				m.offset += field.Offset
				members = append(members, m)
			}
		case field.IsExported():
			m, err := memberOf(field, name, strings.FieldsFunc(options, func(r rune) bool { return r == ',' }), within)
			if m.path = strings.TrimPrefix(t.Name()+"."+field.Name, "."); err != nil {
				return nil, fault.Request("field %s: %w", m.path, err)
			}
			members = append(members, m)
		}
	}
	return members, nil
}

func memberOf(field reflect.StructField, name string, options tag, within []reflect.Type) (m member, err error) {
	if m = (member{name: name, offset: field.Offset}); name == "" {
		m.name = field.Name
	}
	for _, option := range options {
		if !slices.Contains(tagOptions, option) {
			return m, fmt.Errorf("its tag has %q, which is none of %s", option, strings.Join(tagOptions, ", "))
		}
	}
	if m.codec, err = codecOf(field.Type, options, within); err != nil {
		if !strings.Contains(err.Error(), leaveOut) {
			err = fmt.Errorf("%w: %s", err, leaveOut)
		}
		return m, err
	}
	if options.has("omitzero") {
		m.codec = optional{m.codec, zeroless{field.Type}}
	}
	return m, nil
}

const leaveOut = "leave the field out with `tenon:\"-\"`"

func (m member) field() arrow.Field {
	field := m.describe()
	field.Name = m.name
	return field
}

// in sets fields to the member's place in each struct.
func (m member) in(fields, structs []place.Place) []place.Place {
	fields = fields[:len(structs)]
	for i, p := range structs {
		if !p.IsNone() {
			p = p.Plus(m.offset)
		}
		fields[i] = p
	}
	return fields
}

// find returns the column of the member's name or, failing that, the only one
// that differs from it in nothing but case, spaces, hyphens and underscores.
func (m member) find(table string, names []string) (int, error) {
	matches := func(same func(a, b string) bool) (found []int) {
		for i, name := range names {
			if same(name, m.name) {
				found = append(found, i)
			}
		}
		return found
	}
	found := matches(func(a, b string) bool { return a == b })
	if bare := strings.NewReplacer("_", "", " ", "", "-", ""); found == nil {
		found = matches(func(a, b string) bool { return strings.EqualFold(bare.Replace(a), bare.Replace(b)) })
	}
	if len(found) == 1 {
		return found[0], nil
	}
	kind, count := fault.ErrColumnDoesNotExist, "no column"
	if len(found) > 1 {
		kind, count = fault.ErrDuplicatedColumns, "several columns like"
	}
	return 0, &fault.ColumnError{Kind: kind, Table: table, Columns: []string{m.name}, Message: fmt.Sprintf(
		"%s has %s %q for field %s: name one of %.30q with `tenon:\"name\"`, or %s", table, count, m.name, m.path, names[:min(len(names), 30)], leaveOut)}
}
