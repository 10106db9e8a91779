package geo

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// The names of the columns that make rows into features.
const (
	GeometryName = "geometry"
	IDName       = "id"
)

// SecondaryKey marks, in its metadata, a column that its file does not give as the main geometry.
const SecondaryKey = "tenon:secondary_geometry"

// CoveringKey has the same value in the metadata of a column of geometry and of the column that has its bounding boxes.
const CoveringKey = "tenon:covering"

const (
	wkbExtension = "geoarrow.wkb"
	wktExtension = "geoarrow.wkt"
)

// A Space says how to read a column's coordinates.
type Space struct {
	CRS CRS
	// Edges is empty for straight lines, or names the curve between two points, such as "spherical".
	Edges string
}

// geoArrow is the metadata of GeoArrow's types.
type geoArrow struct {
	CRS     json.RawMessage `json:"crs,omitempty"`
	CRSType string          `json:"crs_type,omitempty"`
	Edges   string          `json:"edges,omitempty"`
}

// Field returns a geometry column.
func Field(space Space) table.Field {
	return In(space, table.Field{Field: arrow.Field{Name: GeometryName, Type: arrow.BinaryTypes.Binary, Nullable: true}})
}

// In returns a column of WKB, or of text, as one whose coordinates are in space. Only WKB gets the role of geometry.
func In(space Space, field table.Field) table.Field {
	name := wktExtension
	if value.Family(field.Type) == value.Binary {
		name, field.Role = wkbExtension, table.Geometry
	}
	described := geoArrow{CRS: space.CRS.JSON(), Edges: space.Edges}
	if space.CRS.form == codeForm {
		described.CRSType = "authority_code"
	}
	data, _ := json.Marshal(described) // its parts are valid JSON
	field.Metadata = value.WithMetadata(value.WithMetadata(field.Metadata, value.ExtensionKey, name), value.ExtensionDataKey, string(data))
	return field
}

// SpaceOf returns what a column says about its coordinates, which may be nothing.
func SpaceOf(field table.Field) Space {
	var described geoArrow
	name, data := extensionOf(field.Field)
	if !strings.HasPrefix(name, "geoarrow.") || json.Unmarshal([]byte(data), &described) != nil {
		return Space{}
	}
	return Space{CRS: CRSFromJSON(described.CRS), Edges: described.Edges}
}

// CheckSameSystem fails if two columns, of the tables with the given names, state different coordinate systems.
func CheckSameSystem(a table.Field, aTable string, b table.Field, bTable string) error {
	one, other := SpaceOf(a).CRS, SpaceOf(b).CRS
	if !one.IsKnown() || !other.IsKnown() || one.Equal(other) {
		return nil
	}
	return &fault.ColumnError{Kind: fault.ErrWrongColumnType, Columns: []string{a.Name, b.Name}, Message: fmt.Sprintf(
		"%q of %s is in %s, and %q of %s is in %s: convert one to the other's coordinate system first", a.Name, aTable, one, b.Name, bTable, other)}
}

// IsGeoArrow reports that a column has GeoArrow's type for WKB.
func IsGeoArrow(field table.Field) bool {
	name, _ := extensionOf(field.Field)
	return name == wkbExtension
}

func extensionOf(field arrow.Field) (name, data string) {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName(), extension.Serialize()
	}
	name, _ = field.Metadata.GetValue(value.ExtensionKey)
	data, _ = field.Metadata.GetValue(value.ExtensionDataKey)
	return name, data
}

// Features returns the columns of a layer: its ids unless id is nil, its attributes, and its geometry.
// An attribute keeps the name id, since people know it by that, and gives up the name geometry.
func Features(id *table.Field, attributes []table.Field, space Space) []table.Field {
	fields := append([]table.Field{Field(space)}, attributes...)
	if id != nil {
		fields = append(fields, *id)
		fields[len(fields)-1].Name, fields[len(fields)-1].Role = IDName, table.FeatureID
	}
	for i, name := range table.UniqueNames(table.Schema{Fields: fields}.Names()) {
		fields[i].Name = name
	}
	end := 1 + len(attributes)
	return slices.Concat(fields[end:], fields[1:end], fields[:1])
}

// Primary returns the column that feature output takes its geometry from, or -1:
// the first with that role, or else one of text or bytes that is called geometry or, failing that, WKT.
func Primary(fields []table.Field) int {
	isGeometry := func(f table.Field) bool { return f.Role == table.Geometry }
	first := slices.IndexFunc(fields, func(f table.Field) bool { return isGeometry(f) && f.Metadata.FindKey(SecondaryKey) < 0 })
	if first < 0 {
		first = slices.IndexFunc(fields, isGeometry)
	}
	// A join renames the right side's geometry if the left side has WKT under that name.
	if plain := slices.IndexFunc(fields, isPlainGeometry); plain >= 0 && (first < 0 || plain < first && strings.Contains(fields[first].Name, GeometryName)) {
		return plain
	}
	if first < 0 {
		// This is what GDAL and QGIS call the geometry in CSV.
		return slices.IndexFunc(fields, func(f table.Field) bool {
			return strings.EqualFold(f.Name, "WKT") && value.Family(f.Type) == value.Text
		})
	}
	return first
}

func isPlainGeometry(f table.Field) bool {
	family := value.Family(f.Type)
	name, _ := extensionOf(f.Field)
	return name == wktExtension || name == "" && strings.EqualFold(strings.TrimSpace(f.Name), GeometryName) && (family == value.Text || family == value.Binary)
}

// Decode reads a cell of a column of type t: WKB if that is binary, and otherwise what DecodeText takes.
func (s *Shape) Decode(cell []byte, t arrow.DataType) error {
	if value.Family(t) == value.Binary {
		return s.DecodeWKB(cell)
	}
	return s.DecodeText(cell)
}
