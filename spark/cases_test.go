package spark_test

import (
	"fmt"
	"strings"
	"testing"
)

// hostile is text that would be SQL, a variable, a pattern or a glob if it were not quoted.
const hostile = "a`b'c${env:HOME}$1\\;--"

var caseFiles = map[string]string{
	"l.csv": "id,ID,word,when,span\n1,a,Straße,2024-03-31T00:30:00Z,25:10:00\n2,b,martha,2024-10-27T01:30:00Z,5m\n3.0,c,a_b%\\,1969-12-31T23:59:59.123456789Z,1h30m\n" +
		"9007199254740993,d,,2024-02-29T12:00:00+01:00,0:00\nx,e,  ,2024-01-01T00:00:00Z,-9:30\n",
	"r.jsonl": `{"id":1,"name":"marhta","f":0.1,"mixed":1,"deep":{"a": [1, "]"]},"day":"2024-03-31"}` + "\n\n" +
		`{"name":"STRASSE\n\u00e9\"","id":3,"f":1.50,"mixed":"1","big":12345678901234567890.5}` + "\n" +
		`{"id":9007199254740992,"f":-0.0,"mixed":true,"deep":null,"name":"","day":"2024-10-27"}` + "\n",
	"n.csv":   "f,i,d\n0.1,1,0.10\nNaN,9007199254740993,0.50\n-0.0,0,0.00\n9007199254740992,9007199254740992,1.50\n0.5,,\n1e-7,-9223372036854775808,3.00\n",
	"odd.csv": "\"" + hostile + "\",v\n\"" + hostile + "\",1\nplain,2\n", "odd {1,2}[x]*.csv": "\"" + hostile + "\",w\n\"" + hostile + "\",3\n",
	"parts/year=2024/part-2.csv": "k,v\na,second\nb,x\n", "parts/year=2024/part-10.csv": "k,v\na,tenth\nk,v\n", "parts/year=a%20b/part-1.csv": "k,v\nb,last\n",
	"keys.csv": "k\na\nb\n\"\"\nk\n", "short.csv": "a;b;c;\n1;2\n;;;\n\"Weird Al\" Y;\"q\" ;3;\n\n;\"x\"\"\";\n", "bare.csv": "1,\"a\n2,b\n",
	"extra.csv": "a,b\n1,2\n3,4,5\n", "latin.csv": "a,b\n1,2\n3,caf\xe9\n", "cr.csv": "k,v\ra,1\rb,2\r", "bad.jsonl": "{\"k\":1}\n{\"k\":2,}\n",
	"lines.csv": "k,v\r\na,\"one\r\n2,\"\"\r\n\r\nthree\"\r\nb,5\" pipe\r\nk,\"\rx\"\r\n",
}

// TestCases has the requests on which Spark's own ways would give other rows.
func TestCases(t *testing.T) {
	cluster(t)
	f := folderOf(t, caseFiles)
	if e := run(t, f.words("subtract n.csv keys.csv --on i=k --type f=double --type d=decimal(10,2) -o "+f.path("n.parquet"))...); e.status != 0 {
		t.Fatal(e.stderr)
	}
	if e := run(t, f.words("cogroup l.csv n.parquet --on ID=f --right-type f=text -o "+f.path("nested.parquet"))...); e.status != 0 {
		t.Fatal(e.stderr)
	}
	quoted := strings.ReplaceAll(hostile, "'", "''")
	where := func(condition string) string {
		return "join l.csv r.jsonl --how left --left-select ID --right-select name --where '" + strings.ReplaceAll(condition, "'", "''") + "'"
	}
	for i, c := range []struct {
		request
		status int
	}{
		{request{command: "join l.csv r.jsonl --on id --how full", format: ".jsonl", reports: true}, 0},
		{request{command: "join l.csv r.jsonl --on word=name --how full --normalize case,trim,unicode --right-select '!deep'", format: ".parquet"}, 0},
		{request{command: "join n.parquet n.parquet --on f=i --how full"}, 0},
		{request{command: "join n.parquet n.parquet --on f=d --how left", format: ".parquet"}, 0},
		{request{command: "join n.parquet n.csv --on f --how left --indicator from", format: ".jsonl"}, 0},
		{request{command: "join n.parquet n.parquet --where 'l.f < r.i and l.f >= r.d or l.f = r.d'"}, 0},
		{request{command: "join nested.parquet keys.csv --how cross --right-select '!*' --left-select ID,right", format: ".jsonl"}, 0},
		{request{command: "join odd.csv 'odd {1,2}[x]*.csv' --on @1 --right-prefix '" + quoted + "' --where 'l.@1 = ''" + strings.ReplaceAll(quoted, "'", "''") + "'''"}, 0},
		{request{command: "append keys.csv parts --on k --columns v,year --match last", reports: true}, 0},
		{request{command: "join keys.csv 'parts/*/part-?.csv' --on k --match first"}, 0},
		{request{command: "join parts short.csv --on @id --how full", reports: true}, 0},
		{request{command: "append lines.csv keys.csv --columns k"}, 2},
		{request{command: "join lines.csv cr.csv --on k --how left --right-select '!*'", reports: true}, 0},
		{request{command: "join keys.csv bare.csv --how cross --right-names a,b --right-no-quotes"}, 0},
		{request{command: "join keys.csv extra.csv --how cross"}, 1},
		{request{command: "join keys.csv latin.csv --how cross"}, 1},
		{request{command: "join keys.csv bad.jsonl --how cross"}, 1},
		{request{command: "join l.csv n.parquet --on word=i --how left"}, 2},
		{request{command: where("l.id < r.id")}, 2},
		{request{command: where("case when l.id <> 'x' then l.id * 2 > r.id + r.f end")}, 0},
		{request{command: where(`l.word like 'a!_b!%\' escape '!' or regexp_matches(r.name, '(?i)^stra.*\n\pL"$') and upper(l.word) = 'STRAßE' or substr(l.word, -3, 2) || r.f = 'th0.1'`)}, 0},
		{request{command: where(`cast(l."when" as date) = r.day or date_trunc('month', l."when") + l.span < timestamp '2024-01-01 00:00:00+01:00'`) + " --timezone Europe/Berlin"}, 0},
		{request{command: "join l.csv r.jsonl --nearest '1 - jaro_winkler(l.word, r.name)' --k 3 --distance-column d"}, 0},
		{request{command: `join l.csv l.csv --asof 'l."when" > r."when"' --distance-column gap --left-select ID --right-select ID`}, 0},
		{request{command: "join l.csv l.csv --time when --window session:1000h --how cross --left-select ID --right-select ID"}, 0},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			if e := f.agree(t, c.request); e.status != c.status {
				t.Errorf("tenon %s ends with status %d, want %d: %s", c.command, e.status, c.status, e.stderr)
			}
		})
	}
}
