package query

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

const (
	jsonString = `"[^"\\\x00-\x1F]*+(?:\\(?:["\\/bfnrt]|u\p{XDigit}{4})[^"\\\x00-\x1F]*+)*+"`
	jsonScalar = `-?(?:0|[1-9]\d*+)(?:\.\d++)?+(?:[eE][-+]?\d++)?+|true|false|null|NaN|-?Infinity`
	// jsonDepth is how deep values may nest, since Java's patterns cannot recur.
	jsonDepth = 32
	// maxWitnesses bounds the rows of a survey, and so the columns of JSON.
	maxWitnesses = 100_000
)

// jsonMember matches a name and its value, as two groups.
func jsonMember() string {
	nested := `(?!)`
	for range jsonDepth {
		nested = `[\[{](?:[^\[\]{}"]++|"(?:[^"\\]++|\\.)*+"|` + nested + `)*+[\]}]`
	}
	return `\s*+(` + jsonString + `)\s*+:\s*+(` + jsonString + `|` + jsonScalar + `|` + nested + `)\s*+`
}

// unquoted is the text of a string, and any other token as it is.
func unquoted(token sql.Expr) sql.Expr {
	return sql.Let(token, func(t sql.Expr) sql.Expr {
		return sql.F(`CASE WHEN NOT startswith($1, '"') THEN $1 WHEN contains($1, $2) THEN from_json('[' || $1 || ']', 'ARRAY<STRING>')[0] ELSE substr($1, 2, length($1) - 2) END`, t, sql.Text(`\`))
	})
}

// openJSON cuts each line into tokens, since Spark's parser would respell numbers and forget which values were strings.
func (in *input) openJSON() error {
	s := in.session
	s.preamble = append(s.preamble, viewOf(in.view, "text", in.glob))
	in.byPosition(in.id+"_members", "line")
	each := func(group sql.Expr) sql.Expr {
		return sql.F("regexp_extract_all(line, $1, $2)", sql.Text(`\G\s*+[{,]`+jsonMember()), group)
	}
	s.define(in.id+"_lines", in.lines())
	s.define(in.source, sql.F("SELECT *,\n  $1 AS members\nFROM $2 WHERE btrim(line, ' \\t') <> ''",
		barrier(sql.F("map_from_arrays($1, $2)", sql.Each(each("1"), unquoted), each("2"))), in.id+"_lines"))
	fields, err := in.surveyJSON()
	for _, field := range fields {
		token := sql.F("nullif(members[$1], 'null')", sql.Text(field.Name))
		c := column{Field: field, token: token, text: unquoted(token)}
		switch {
		case field.Typing != table.Typed:
			c.value, c.text = c.text, ""
		case value.HoldsJSON(field.Field):
			c.value = token
		case sql.TypeName(field.Type) == "":
			return sql.Refusal("%q in %s holds numbers of more than %d digits", field.Name, in.relation.name, sql.MaxDigits)
		default:
			c.value = sql.F("CAST($1 AS $2)", token, sql.TypeName(field.Type))
		}
		if arrow.IsFloating(field.Type.ID()) {
			c.token = sql.F(`if($1 RLIKE '[NI]', '"' || $1 || '"', $1)`, token)
		}
		in.columns = append(in.columns, c)
	}
	return err
}

// surveyJSON checks every line, and brings back the few values of each name that decide its type, for the local reader to judge.
func (in *input) surveyJSON() ([]table.Field, error) {
	notAnObject := sql.Malformed.Raise(in.where, sql.Text(fmt.Sprintf(
		": the line is not one whole JSON object, nested at most %d deep, and on Spark each must be", jsonDepth)))
	isObject := sql.F("$1 AND (line NOT RLIKE $2 OR json_object_keys($3) IS NOT NULL)",
		sql.Matches("line", `\s*+\{(?:\s*+\}|(?:`+jsonMember()+`(?:,(?!\s*+\})|(?=\})))++\})\s*+`), sql.Text(`:\s*[\[{]`), sql.Replace("line", `NaN|Infinity`, "0"))
	members := sql.F("SELECT $1 AS place, posexplode(CASE WHEN NOT is_valid_utf8(line) THEN $2 WHEN $3 THEN members ELSE $4 END) AS (position, name, token) FROM $5",
		in.place, in.notUTF8(), isObject, notAnObject, in.source)
	sorts := sql.F(`SELECT *, CASE left(token, 1) WHEN '"' THEN '""' WHEN '[' THEN '[]' WHEN '{' THEN '[]' ELSE token END AS witness, token RLIKE '^-?[0-9]' AS numeric FROM (`+"\n$1)", members)
	rows, err := in.session.ask(sql.F("SELECT name, max_by(witness, if(numeric, $1, 0)), max_by(witness, if(numeric, $2, 0)) FROM (\n$3)\n"+
		"GROUP BY name, if(numeric, concat(token RLIKE '[.]', token RLIKE '[eE]', $4), witness) ORDER BY min(struct(place, position)) LIMIT $5",
		sql.WholeDigits("token"), sql.ScaleDigits("token"), sorts, sql.Fits("token"), sql.Int(maxWitnesses)))
	switch {
	case err != nil:
		return nil, err
	case len(rows) == 0:
		return nil, fmt.Errorf("%s is empty: it names no columns", in.relation.name)
	case len(rows) == maxWitnesses:
		return nil, sql.Refusal("the objects of %s have too many different names, each of which would be a column", in.relation.name)
	}
	found := json.NewColumns()
	for _, r := range rows {
		for _, witness := range r[1:] {
			if _, err := found.Add(fmt.Appendf(nil, "{%s:%s}\n", value.JSONString(r[0]), witness), 0); err != nil {
				return nil, fmt.Errorf("%s: %w", in.relation.name, err)
			}
		}
	}
	return found.Fields(), nil
}
