package json_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

func TestOperationsKeepMixturesAndNestedValues(t *testing.T) {
	left := func(options ...tenon.ReadOption) *tenon.Table {
		return tenon.Read("left.jsonl", strings.NewReader(`{"k":1,"m":1,"n":{"a":[1]}} {"k":"x","m":"1","n":"s"} {"k":2}`), options...)
	}
	right := func() *tenon.Table { return tenon.Read("right.jsonl", strings.NewReader(`{"k":2,"m":true}`)) }
	for want, table := range map[string]*tenon.Table{
		`{"k":1,"left":[{"m":1,"n":{"a":[1]}}],"right":[]} {"k":"x","left":[{"m":"1","n":"s"}],"right":[]} ` +
			`{"k":2,"left":[{"m":null,"n":null}],"right":[{"m":true}]}`: left().CoGroup(right(), tenon.On("k")),
		`{"k":1,"m":1,"n":{"a":[1]}} {"k":"x","m":"1","n":"s"} {"k":2,"m":true,"n":null}`:   left().Update(right(), tenon.On("k")),
		`{"k":1,"m":"1","n":{"a":[1]}} {"k":"x","m":"1","n":"s"} {"k":2,"m":null,"n":null}`: left(tenon.Type("m", "text")),
	} {
		var out strings.Builder
		_, err := table.Write(t.Context(), &out, tenon.OutputFormat("jsonl"))
		if got := strings.Join(strings.Fields(out.String()), " "); err != nil || got != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}
