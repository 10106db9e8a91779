package sql

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/value"
)

// TypeName returns Spark's name for a flat type, or nothing if it has no such type.
func TypeName(t arrow.DataType) Expr {
	t = value.Storage(t)
	if d, ok := digitsOf(t); ok && arrow.IsDecimal(t.ID()) && d.Whole+d.Scale <= MaxDigits {
		return d.sqlType()
	}
	if value.Family(t) == value.Timestamp && !value.IsZoned(t) {
		return "TIMESTAMP_NTZ"
	}
	return map[arrow.Type]Expr{
		arrow.NULL: "STRING", arrow.STRING: "STRING", arrow.LARGE_STRING: "STRING", arrow.BINARY: "BINARY", arrow.LARGE_BINARY: "BINARY",
		arrow.BOOL: "BOOLEAN", arrow.INT8: "TINYINT", arrow.INT16: "SMALLINT", arrow.INT32: "INT", arrow.INT64: "BIGINT",
		arrow.FLOAT32: "FLOAT", arrow.FLOAT64: "DOUBLE", arrow.DATE32: "DATE", arrow.TIMESTAMP: "TIMESTAMP", arrow.DURATION: "INTERVAL DAY TO SECOND",
	}[t.ID()]
}

// digitsOf reports false unless t is an integer or a decimal.
func digitsOf(t arrow.DataType) (Digits, bool) {
	if decimal, ok := t.(arrow.DecimalType); ok {
		return Digits{int(decimal.GetPrecision() - decimal.GetScale()), int(decimal.GetScale())}, true
	}
	whole, ok := map[arrow.Type]int{arrow.INT8: 3, arrow.INT16: 5, arrow.INT32: 10, arrow.INT64: 19}[t.ID()]
	return Digits{Whole: whole}, ok
}

func bitsOf(t arrow.DataType) int { return t.(arrow.FixedWidthDataType).BitWidth() }

// Read returns text as a flat type, or a missing value if it is none of that type's.
// It also says whether the text is at least of the right family, as 2.5 is for an integer.
func Read(text Expr, t arrow.DataType, zone *time.Location) (v, inFamily Expr) {
	present := func(v Expr) Expr { return F("($1 IS NOT NULL)", v) }
	switch t = value.Storage(t); value.Family(t) {
	case value.Number:
		d, isExact := digitsOf(t)
		if !isExact {
			return readFloat(text, bitsOf(t)), isFloat(text)
		}
		return F("try_cast($1 AS $2)", readExact(text, d), TypeName(t)), IsNumber(text)
	case value.Boolean:
		return readBoolean(text), present(readBoolean(text))
	case value.Date, value.Timestamp:
		m := readMoment(text)
		if value.Family(t) == value.Date || zone == nil {
			s := placed(m, value.IsZoned(t), nil)
			return fromSeconds(s, t), present(s)
		}
		return fromSeconds(placed(m, value.IsZoned(t), zone), t), present(m + ".seconds")
	case value.Duration:
		return fromSeconds(readDuration(text), t), present(readDuration(text))
	case value.Binary:
		return readBinary(text), True
	}
	return text, True
}

func readBinary(text Expr) Expr {
	pieces := F("regexp_extract_all($1, $2, 0)", text, Text(`\\x\p{XDigit}{2}|\\|[^\\]+`))
	return F("unhex(array_join($1, ''))", Each(pieces, func(piece Expr) Expr {
		return F("if(startswith($1, $2), substr($1, 3), hex($1))", piece, Text(`\x`))
	}))
}

// Spell writes a value as text output has it.
func Spell(v Expr, t arrow.DataType) Expr {
	switch t = value.Storage(t); value.Family(t) {
	case value.Text, value.Null:
		return v
	case value.Timestamp:
		return spellMoment(seconds(v, t), value.IsZoned(t))
	case value.Duration:
		return spellDuration(seconds(v, t))
	case value.Binary:
		return spellBinary(v)
	}
	if _, nested := t.(arrow.NestedType); nested {
		return JSON(v, t)
	}
	if arrow.IsFloating(t.ID()) {
		return spellFloat(v, bitsOf(t))
	}
	if arrow.TypeEqual(t, value.NumberType) {
		return spellExact(v)
	}
	return F("string($1)", v)
}

// spellBinary keeps readable UTF-8, and writes any other byte, and a backslash, as \xNN.
func spellBinary(v Expr) Expr {
	const sequence = `[CD].[89AB].|E.(?:[89AB].){2}|F.(?:[89AB].){3}|..`
	return F("array_join($1, '')", Each(F("regexp_extract_all(hex($1), $2, 0)", v, Text(sequence)), func(hex Expr) Expr {
		character := F("string(unhex($1))", hex)
		return F("if($1, $2, $3)", Matches(character, `[\p{L}\p{M}\p{N}\p{P}\p{S} &&[^\\\x{FFFD}]]`), character, Replace(hex, `..`, `\\x$0`))
	}))
}

// JSONString returns text in JSON's quotes.
func JSONString(text Expr) Expr {
	return Let(text, func(x Expr) Expr {
		return F(`if($1 RLIKE $2, btrim(to_json(array($1)), '[]'), '"' || $1 || '"')`, x, Text(`["\\\x00-\x1F]`))
	})
}

// JSON writes a value as JSON. A missing one stays missing.
func JSON(v Expr, t arrow.DataType) Expr {
	if value.HoldsJSON(arrow.Field{Type: t}) {
		return v
	}
	switch t := value.Storage(t).(type) {
	case *arrow.StructType:
		var names []string
		var members []Expr
		for _, field := range t.Fields() {
			names, members = append(names, field.Name), append(members, JSON(v+"."+Name(field.Name), field.Type))
		}
		return When(v+" IS NOT NULL", JSONObject(names, members))
	case *arrow.MapType:
		return F("'{' || array_join($1, ',') || '}'", Each(F("map_entries($1)", v), func(entry Expr) Expr {
			return F("$1 || ':' || coalesce($2, 'null')", JSONString(Spell(entry+".key", t.KeyType())), JSON(entry+".value", t.ItemType()))
		}))
	case arrow.ListLikeType:
		return JSONArray(v, func(element Expr) Expr { return JSON(element, t.Elem()) })
	case *arrow.Float32Type, *arrow.Float64Type:
		return F(`if(abs($1) < double('inf'), $2, '"' || string($1) || '"')`, v, spellFloat(v, bitsOf(t)))
	}
	if family := value.Family(t); family == value.Number || family == value.Boolean {
		return Spell(v, t)
	}
	return JSONString(Spell(v, t))
}

// JSONArray writes an array, given how to write an element.
func JSONArray(array Expr, element func(Expr) Expr) Expr {
	return F("'[' || array_join($1, ',', 'null') || ']'", Each(array, element))
}

// JSONObject writes an object whose members are JSON already.
func JSONObject(names []string, members []Expr) Expr {
	pieces := []Expr{"'{'"}
	for i, name := range names {
		pieces = append(pieces, Text(map[bool]string{true: ","}[i > 0]+value.JSONString(name)+":"), F("coalesce($1, 'null')", members[i]))
	}
	return F("concat($1, '}')", List(pieces...))
}
