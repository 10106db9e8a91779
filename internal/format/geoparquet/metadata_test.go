package geoparquet

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
)

// fromGDAL describes a file as ogr2ogr writes it from a GeoPackage.
func fromGDAL(t *testing.T, name string) table.Description {
	stored := arrow.MetadataFrom(map[string]string{
		geoKey:        `{"primary_column":"geom","columns":{"geom":{"encoding":"WKB","covering":{"bbox":{"xmin":["geom_bbox","xmin"]}}}}}`,
		"gdal:schema": `{"fid":"fid","columns":{}}`,
	})
	schema, err := recognize(table.FromArrow(arrow.NewSchema([]arrow.Field{
		{Name: "fid", Type: arrow.PrimitiveTypes.Int64}, {Name: "geom", Type: arrow.BinaryTypes.Binary},
		{Name: "geom_bbox", Type: arrow.StructOf(arrow.Field{Name: "xmin", Type: arrow.PrimitiveTypes.Float32})},
	}, &stored)), name)
	if err != nil {
		t.Fatal(err)
	}
	return table.Description{Name: name, Schema: schema}
}

func TestGDALsKeyIsTheFeatureID(t *testing.T) {
	if field := fromGDAL(t, "a").Schema.Fields[0]; field.Role != table.FeatureID {
		t.Errorf("got %+v", field)
	}
}

func TestCoveringIsKeptWhileItIsTrue(t *testing.T) {
	byID := func(_, _ columns.Scope) ([]columns.Pair, error) {
		return []columns.Pair{{columns.ID(), columns.ID()}}, nil
	}
	left, right := fromGDAL(t, "a"), fromGDAL(t, "b")
	right.Schema.Fields = right.Schema.Fields[:2]
	for operation, want := range map[plan.Operation]bool{plan.Join: true, plan.Update: false} {
		p, err := plan.New(plan.Request{Operation: operation, On: []plan.KeyList{byID}}, left, right)
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := annotate(p.Schema).Metadata.GetValue(geoKey); strings.Contains(text, "covering") != want || strings.Count(text, "covering") > 1 {
			t.Errorf("after %s: %s", operation, text)
		}
	}
}
