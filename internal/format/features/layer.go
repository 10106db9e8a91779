// Package features is what the formats for map features share: which columns
// are a feature's id, attributes and geometry, and geometry in formats that have none.
package features

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A Layer is a table with at most one column of geometry. Any other is WKT.
type Layer struct {
	table.Source
	// Geometry and ID are columns, or -1.
	Geometry, ID int
	Space        geo.Space
}

// LayerOf returns source as a layer, for a format whose edges are straight.
func LayerOf(source table.Source, options format.WriteOptions) Layer {
	source = WithWKB(source)
	fields := source.Describe().Schema.Fields
	l := Layer{Geometry: geo.Primary(fields), ID: slices.IndexFunc(fields, func(f table.Field) bool { return f.Role == table.FeatureID })}
	if l.Source = withWKT(source, l.Geometry); l.Geometry < 0 {
		options.Warn(cmp.Or(options.Path, "the result") + " has no column called geometry, so its features have none")
		return l
	}
	if l.Space = geo.SpaceOf(fields[l.Geometry]); l.Space.Edges != "" {
		options.Warn("the geometry has " + l.Space.Edges + " edges, which only Parquet and Arrow can state: other programs will draw them straight")
	}
	return l
}

// Cells returns a forced vector of text or bytes as spans.
func Cells(a *mem.Arena, v vector.Vector) vector.Text { return vector.ToText(a, value.Plain(a, v)) }

// Double reads a number without an exponent. It reports whether that is a double written out, to however many places.
func Double(number []byte) (_ float64, ok bool) {
	var buffer [64]byte
	x, err := strconv.ParseFloat(mem.Borrow(number), 64)
	digits := bytes.Trim(number, "-0.")
	same := func(places int) bool {
		return bytes.Equal(digits, bytes.Trim(strconv.AppendFloat(buffer[:0], x, 'f', places, 64), "-0."))
	}
	_, fraction, _ := bytes.Cut(number, []byte("."))
	const alwaysKept = 15
	return x, err == nil && (len(digits) <= alwaysKept || same(len(bytes.TrimRight(fraction, "0"))) || same(-1))
}

// Names returns names that differ in more than case and have at most limit bytes. Those that can stay as they are do.
func Names(wanted []string, limit int) []string {
	names, inUse := make([]string, len(wanted)), map[string]bool{"": true}
	claim := func(i int, name string) {
		if folded := strings.ToLower(name); !inUse[folded] && len(name) <= limit {
			names[i], inUse[folded] = name, true
		}
	}
	for i, name := range wanted {
		claim(i, name)
	}
	for i, name := range wanted {
		for n := 0; names[i] == ""; n++ {
			suffix := strings.TrimSuffix("_"+strconv.Itoa(n), "_0")
			end := min(len(name), limit-len(suffix))
			for end < len(name) && end > 0 && !utf8.RuneStart(name[end]) {
				end--
			}
			claim(i, name[:end]+suffix)
		}
	}
	return names
}

// Renames lists the names that changed, for a warning. It is empty if none did.
func Renames(wanted, names []string) string {
	var changes []string
	for i, name := range names {
		if name != wanted[i] {
			changes = append(changes, strconv.Quote(wanted[i])+" as "+strconv.Quote(name))
		}
	}
	return strings.Join(changes, ", ")
}

// Redescribed is a reader with other names, roles or metadata for its columns.
type Redescribed struct {
	format.Reader
	Description table.Description
	Warnings    []string
}

// Describe returns the new description.
func (r Redescribed) Describe() table.Description { return r.Description }

// Notes returns the reader's notes, and the warnings.
func (r Redescribed) Notes() format.Notes {
	notes := r.Reader.Notes()
	notes.Warnings = slices.Concat(r.Warnings, notes.Warnings)
	return notes
}

// Declare returns reader with its geometry, if it has any, in the system crs.
func Declare(reader format.Reader, crs geo.CRS) format.Reader {
	r := Redescribed{Reader: reader, Description: reader.Describe()}
	fields := slices.Clone(r.Description.Schema.Fields)
	column := geo.Primary(fields)
	if !crs.IsKnown() || column < 0 {
		return reader
	}
	space := geo.SpaceOf(fields[column])
	if space.CRS.Equal(crs) {
		return reader
	}
	if space.CRS.IsKnown() {
		r.Warnings = []string{r.Description.Name + " is in " + space.CRS.String() + ", but --crs declares " + crs.String() +
			": its coordinates were not converted; --left-crs or --right-crs declares one input's system"}
	}
	space.CRS = crs
	fields[column], r.Description.Schema.Fields = geo.In(space, fields[column]), fields
	return r
}
