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

// A catalog is a cluster that describes every table alike, has some files, and can run no job.
type catalog struct {
	query.Cluster
	files  []string
	listed string
}

func (c *catalog) Start(run *flow.Run, settings remote.Settings) (remote.Session, error) {
	return query.Start(run, c, settings, query.Options{NoReport: true})
}

func (*catalog) Configure(context.Context, map[string]string) error { return nil }
func (*catalog) Close(context.Context)                              {}

func (c *catalog) Query(_ context.Context, statement string) (connect.Result, error) {
	if _, options, isListing := strings.Cut(statement, "USING text OPTIONS (path '"); isListing {
		c.listed, _, _ = strings.Cut(options, "'")
		return connect.Result{}, nil
	}
	if !strings.HasPrefix(statement, "CREATE TEMPORARY VIEW") && !strings.HasSuffix(statement, "LIMIT 0") {
		return connect.Result{}, errors.New("a job was started")
	}
	return connect.Result{Schema: arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "x", Type: arrow.PrimitiveTypes.Float64}, {Name: hostile, Type: arrow.BinaryTypes.String},
		{Name: "two\nlines", Type: arrow.PrimitiveTypes.Int64},
	}, nil)}, nil
}

func (c *catalog) Files(context.Context, string) (found []string, _ error) {
	folder := strings.Replace(c.listed, "{_delta_log,.hoodie}/*", "_delta_log", 1)
	for _, file := range c.files {
		if _, below, ok := strings.Cut(file+"/", folder+"/"); ok && !strings.HasPrefix(below, "_") {
			found = append(found, "file://"+file)
		}
	}
	return found, nil
}

func joinOfTables(options ...tenon.JoinOption) *tenon.Table {
	return tenon.Open("table:shop.`a.b`").Join(tenon.Open("table:b"), options...)
}

func TestSQLWithoutACluster(t *testing.T) {
	explained, err := joinOfTables(tenon.On("id"), tenon.How(tenon.Left), tenon.RightPrefix("r ")).Explain(t.Context(), tenon.RunOn(&catalog{}))
	must(t, err)
	for _, want := range []string{
		"SET spark.sql.variable.substitute = false;", "FROM `shop`.`a.b`;", "LEFT JOIN right1_3 ON l_key0 = r_key0", " AS `r a``b'c${env:HOME}$1\\;--`,",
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
		_, err := joinOfTables(tenon.On("id"), option).WriteFile(t.Context(), "/out", tenon.RunOn(&catalog{}))
		if !errors.Is(err, tenon.ErrRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want a refusal of %s", err, want)
		}
	}
}

func TestRefusedOutputsStartNoJob(t *testing.T) {
	cluster := tenon.RunOn(&catalog{files: []string{
		"/in.jsonl", "/one/part-0.csv", "/home/part-0.csv", "/home/thesis.txt", "/lake/a/part-0.csv", "/delta/part-0.parquet", "/delta/_delta_log/0.json",
	}})
	for _, c := range []struct{ path, want string }{
		{"/home", "would delete file:///home/thesis.txt"},
		{"/lake/", "would delete file:///lake/a/part-0.csv"},
		{"/one/part-0.csv", "would delete file:///one/part-0.csv"},
		{"/delta", "Delta Lake"},
		{"one", "whole path"},
		{"/new.csv.zst", "not with zstd"},
	} {
		// To open JSON is a job.
		_, err := tenon.Open("/in.jsonl").WriteFile(t.Context(), c.path, cluster, tenon.Overwrite())
		if !errors.Is(err, tenon.ErrRequest) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives the error %v, want one with %q", c.path, err, c.want)
		}
	}
	if _, err := tenon.Open("/in.jsonl").WriteFile(t.Context(), "/one", cluster); !errors.Is(err, tenon.ErrRequest) {
		t.Errorf("without Overwrite the error is %v", err)
	}
	if _, err := joinOfTables(tenon.On("id"), tenon.UnmatchedLeft("file:///x/../new")).WriteFile(t.Context(), "/new", cluster); !errors.Is(err, tenon.ErrRequest) {
		t.Errorf("two spellings of one folder give the error %v", err)
	}
}

func TestLineEndInAName(t *testing.T) {
	explained, err := joinOfTables(tenon.On("id")).Explain(t.Context(), tenon.RunOn(&catalog{}))
	must(t, err)
	if want := "`two\nlines` AS c3"; !strings.Contains(explained.SQL, want) {
		t.Errorf("the SQL lacks %s:\n%s", want, explained.SQL)
	}
}
