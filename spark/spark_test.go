package spark_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/query"
	"github.com/tenon/tenon/spark"
)

func ExampleOn() {
	ctx := context.Background()
	orders, customers := tenon.Open("s3a://shop/orders"), tenon.Open("table:crm.customers")
	report, err := orders.Join(customers, tenon.On("customer"), tenon.Expect(tenon.ManyToOne)).
		WriteFile(ctx, "s3a://shop/joined.parquet", spark.On("sc://spark.example.com:15002"))
	if err == nil {
		fmt.Print(report)
	}
}

// A catalog is a cluster that describes every table alike, and can run no job.
type catalog struct{ query.Cluster }

func (c catalog) Start(run *flow.Run, settings remote.Settings) (remote.Session, error) {
	return query.Start(run, c, settings, query.Options{NoReport: true})
}

func (catalog) Configure(context.Context, map[string]string) error { return nil }
func (catalog) Close(context.Context)                              {}

func (catalog) Query(_ context.Context, statement string) (connect.Result, error) {
	if !strings.HasPrefix(statement, "CREATE TEMPORARY VIEW") && !strings.HasSuffix(statement, "LIMIT 0") {
		return connect.Result{}, errors.New("a job was started")
	}
	return connect.Result{Schema: arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "x", Type: arrow.PrimitiveTypes.Float64}, {Name: hostile, Type: arrow.BinaryTypes.String},
	}, nil)}, nil
}

func joinOfTables(options ...tenon.JoinOption) *tenon.Table {
	return tenon.Open("table:shop.`a.b`").Join(tenon.Open("table:b"), options...)
}

func TestSQLWithoutACluster(t *testing.T) {
	explained, err := joinOfTables(tenon.On("id"), tenon.How(tenon.Left), tenon.RightPrefix("r ")).Explain(t.Context(), tenon.RunOn(catalog{}))
	must(t, err)
	for _, want := range []string{
		"SET spark.sql.variable.substitute = false;", "FROM `shop`.`a.b`;", "LEFT JOIN right1_3 ON l_key0 = r_key0", " AS `r a``b'c${env:HOME}$1\\;--`\nFROM result1;",
	} {
		if !strings.Contains(explained.SQL, want) {
			t.Errorf("the SQL lacks %s:\n%s", want, explained.SQL)
		}
	}
}

func TestRefusalsStartNoJob(t *testing.T) {
	for want, option := range map[string]tenon.JoinOption{
		"st_point":       tenon.ParseWhere("st_distance(st_point(l.x, l.x), st_point(r.x, r.x)) < 5"),
		"regexp_matches": tenon.ParseWhere("regexp_matches(l.@3, r.@3)"),
		"round":          tenon.ParseWhere("round(l.x, r.id) = 1"),
		"38 digits":      tenon.ParseWhere("l.id < r.id + 1e50"),
		"@id":            tenon.On(tenon.ID()),
		"first or last":  tenon.MatchLast(),
		"arrow":          tenon.UnmatchedLeft("lost.arrow"),
		`"name"`:         tenon.On("name"),
	} {
		_, err := joinOfTables(tenon.On("id"), option).WriteFile(t.Context(), "/out", tenon.RunOn(catalog{}))
		if !errors.Is(err, tenon.ErrRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want a refusal of %s", err, want)
		}
	}
}
