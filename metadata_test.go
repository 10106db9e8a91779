package tenon_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon"
)

func TestOtherProgramsGetNoStaleSchema(t *testing.T) {
	const k, v, numbers = `{"field_name":"k"}`, `{"field_name":"v"}`, `{"kind":"range","name":"id"}`
	metadata := arrow.MetadataFrom(map[string]string{
		"org.apache.spark.sql.parquet.row.metadata": `{"type":"struct"}`,
		"owner":  "sales",
		"pandas": `{"columns":[` + k + `,` + v + `],"index_columns":["v",` + numbers + `]}`,
	})
	fields := []arrow.Field{{Name: "k", Type: arrow.PrimitiveTypes.Int64}, {Name: "v", Type: arrow.PrimitiveTypes.Int64}}
	left, right := tenon.FromRecords(arrow.NewSchema(fields, &metadata)), textTable("k,w\n1,2\n")
	for _, c := range []struct {
		result           *tenon.Table
		columns, indexes string
		warns            bool
	}{
		{left.Join(right, tenon.On("k")), k + "," + v, `"v"`, true},
		{left.Join(tenon.FromRecords(arrow.NewSchema(fields, nil)), tenon.On("k"), tenon.LeftPrefix("l_")), "", "", true},
		{left.Append(right, tenon.On("k"), tenon.Columns("w")), k + "," + v, `"v",` + numbers, false},
	} {
		result, report, err := c.result.Records(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got := result[0].Schema().Metadata()
		frame, _ := got.GetValue("pandas")
		if want := `{"columns":[` + c.columns + `],"index_columns":[` + c.indexes + `]}`; frame != want || !slices.Equal(got.Keys(), []string{"owner", "pandas"}) {
			t.Errorf("the metadata is %v, want the owner and %s", got, want)
		}
		if warns := strings.Contains(report.WarningLines(), `index "id"`); warns != c.warns {
			t.Errorf("the warnings are %q", report.WarningLines())
		}
	}
}
