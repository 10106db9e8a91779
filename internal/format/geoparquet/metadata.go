package geoparquet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	parquet "github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

const (
	// geoKey holds a file's GeoParquet metadata, and columnKey a column's part of it on the way through a join.
	geoKey    = "geo"
	columnKey = "tenon:geoparquet"
	// idKey marks the column of feature ids in a file.
	idKey = "tenon:feature_id"
	// nameKey holds the name that the column called geometry had in its file.
	nameKey = "tenon:stored_name"
)

type metadata struct {
	Version string            `json:"version"`
	Primary string            `json:"primary_column"`
	Columns map[string]column `json:"columns"`
}

// A column leaves out the bounds, types and orientation that a file states, since a join can make them untrue.
type column struct {
	Encoding string   `json:"encoding"`
	Types    [0]bool  `json:"geometry_types"`
	Edges    string   `json:"edges,omitempty"`
	Epoch    *float64 `json:"epoch,omitempty"`
	// CRS is absent for WGS 84, and null if it is unknown.
	CRS      json.RawMessage                `json:"crs,omitempty"`
	Covering map[string]map[string][]string `json:"covering,omitempty"`
}

// boxesIn returns the column that has the name of the covering's, or -1.
func (c column) boxesIn(fields []table.Field) int {
	path := c.Covering["bbox"]["xmin"]
	return slices.IndexFunc(fields, func(f table.Field) bool { return len(path) > 0 && f.Name == path[0] })
}

// gdalIDs returns the name of the column that GDAL wrote the feature ids to, if it did.
func gdalIDs(schema table.Schema) (name string, ok bool) {
	var layer struct{ FID string }
	text, _ := schema.Metadata.GetValue("gdal:schema")
	if json.Unmarshal([]byte(text), &layer) != nil {
		return "", false
	}
	return layer.FID, layer.FID != ""
}

func get(field table.Field, key string) string {
	text, _ := field.Metadata.GetValue(key)
	return text
}

func set(field *table.Field, key, text string) {
	if get(*field, key) != text {
		field.Metadata = value.WithMetadata(field.Metadata, key, text)
	}
}

// recognize gives roles to the columns of a file, and the name geometry to the first of them.
func recognize(schema table.Schema, fileName string) (table.Schema, error) {
	var file metadata
	if text, found := schema.Metadata.GetValue(geoKey); found {
		if err := json.Unmarshal([]byte(text), &file); err != nil {
			return schema, fmt.Errorf("its GeoParquet metadata is damaged: %w", err)
		}
		schema.Metadata = value.WithMetadata(schema.Metadata, geoKey, "")
	}
	schema.Fields = slices.Clone(schema.Fields)
	for i := range schema.Fields {
		field := &schema.Fields[i]
		described, isListed := file.Columns[field.Name]
		if isListed {
			text, _ := json.Marshal(described) // it was read from JSON
			set(field, columnKey, string(text))
			if at := described.boxesIn(schema.Fields); at >= 0 {
				set(field, geo.CoveringKey, fileName)
				set(&schema.Fields[at], geo.CoveringKey, fileName)
			}
		}
		if space, ok := spaceOf(*field, described, schema); ok {
			*field = geo.In(space, *field)
			if file.Primary != "" && file.Primary != field.Name {
				set(field, geo.SecondaryKey, "true")
			}
		}
	}
	recognizeIDs(schema)
	if i := geo.Primary(schema.Fields); i >= 0 && schema.Fields[i].Role == table.Geometry && !slices.Contains(schema.Names(), geo.GeometryName) {
		set(&schema.Fields[i], nameKey, schema.Fields[i].Name)
		schema.Fields[i].Name = geo.GeometryName
	}
	return schema, nil
}

func recognizeIDs(schema table.Schema) {
	at := slices.IndexFunc(schema.Fields, func(f table.Field) bool { return get(f, idKey) != "" })
	if name, ok := gdalIDs(schema); ok && at < 0 {
		at = slices.Index(schema.Names(), name)
	}
	if at >= 0 {
		schema.Fields[at].Role = table.FeatureID
		set(&schema.Fields[at], idKey, "")
	}
}

// spaceOf reports whether a column is WKB by any of the three conventions.
func spaceOf(field table.Field, described column, schema table.Schema) (space geo.Space, ok bool) {
	switch logical := get(field, parquet.LogicalKey); {
	case value.Family(field.Type) != value.Binary:
		return space, false
	case strings.EqualFold(described.Encoding, "WKB"):
		if space.CRS = geo.WGS84(); described.CRS != nil {
			space.CRS = geo.CRSFromJSON(described.CRS)
		}
		space.Edges = strings.TrimPrefix(described.Edges, "planar")
	case logical == "GEOMETRY" || logical == "GEOGRAPHY":
		definition := get(field, parquet.CRSKey)
		if key, isReference := strings.CutPrefix(definition, "projjson:"); isReference {
			stored, _ := schema.Metadata.GetValue(key)
			definition = cmp.Or(stored, definition)
		}
		if space.CRS = geo.ParseCRS(cmp.Or(definition, geo.WGS84().Definition())); logical == "GEOGRAPHY" {
			space.Edges = strings.ToLower(cmp.Or(get(field, parquet.EdgesKey), "spherical"))
		}
	default:
		return geo.SpaceOf(field), geo.IsGeoArrow(field)
	}
	return space, true
}

// annotate is the inverse of recognize.
func annotate(schema table.Schema) table.Schema {
	file := metadata{Version: "1.1.0", Columns: map[string]column{}}
	primary, names := geo.Primary(schema.Fields), schema.Names()
	given := schema.Fields
	schema.Fields = slices.Clone(given)
	for i := range schema.Fields {
		field := &schema.Fields[i]
		if name := get(*field, nameKey); name != "" && field.Name == geo.GeometryName && !slices.Contains(names, name) {
			field.Name = name
		}
		if described, ok := describe(field, given); ok {
			if file.Columns[field.Name] = described; i == primary || file.Primary == "" {
				file.Primary = field.Name
			}
		}
		for _, key := range []string{nameKey, columnKey, geo.SecondaryKey, geo.CoveringKey} {
			set(field, key, "")
		}
		if field.Role == table.FeatureID {
			set(field, idKey, "true")
		}
	}
	if len(file.Columns) > 0 {
		text, _ := json.Marshal(file) // its parts are valid JSON
		schema.Metadata = value.WithMetadata(schema.Metadata, geoKey, string(text))
	}
	return schema
}

// describe returns what GeoParquet says of a column of geometry, and makes the field's own metadata agree.
func describe(field *table.Field, all []table.Field) (described column, ok bool) {
	wasListed := json.Unmarshal([]byte(get(*field, columnKey)), &described) == nil
	if at, own := described.boxesIn(all), get(*field, geo.CoveringKey); at < 0 || own == "" || get(all[at], geo.CoveringKey) != own ||
		field.Name != geo.GeometryName && field.Name != get(*field, nameKey) {
		described.Covering = nil
	}
	if field.Role != table.Geometry {
		return described, wasListed && value.Family(field.Type) == value.Nested
	}
	space := geo.SpaceOf(*field)
	if get(*field, parquet.LogicalKey) != "" && !geo.ParseCRS(cmp.Or(get(*field, parquet.CRSKey), geo.WGS84().Definition())).Equal(space.CRS) {
		set(field, parquet.CRSKey, space.CRS.PROJJSON().Definition())
	}
	if described.CRS = nil; space.CRS != geo.WGS84() {
		space.CRS = space.CRS.PROJJSON()
		if described.CRS = space.CRS.JSON(); described.CRS == nil {
			described.CRS = json.RawMessage("null")
		}
	}
	if described.Encoding, described.Edges = "WKB", ""; space.Edges != "" {
		described.Edges = "spherical" // the only curved edges that GeoParquet names
	}
	*field = geo.In(space, *field)
	return described, true
}
