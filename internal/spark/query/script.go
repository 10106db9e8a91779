package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/spark/sql"
)

// A script is named queries, each after those that it reads.
type script struct {
	names  []sql.Expr
	bodies map[sql.Expr]sql.Expr
}

// define names a query, or replaces the one of that name.
func (s *script) define(name, body sql.Expr) sql.Expr {
	if s.bodies == nil {
		s.bodies = map[sql.Expr]sql.Expr{}
	}
	if _, known := s.bodies[name]; !known {
		s.names = append(s.names, name)
	}
	s.bodies[name] = body
	return name
}

// complete puts in front of a query the named ones that it needs.
func (s *script) complete(query sql.Expr) string {
	reading := regexp.MustCompile(`(?:FROM|JOIN) (\w+)`)
	needed := map[sql.Expr]bool{}
	need := func(body sql.Expr) {
		for _, found := range reading.FindAllStringSubmatch(string(body), -1) {
			needed[sql.Expr(found[1])] = true
		}
	}
	need(query)
	var parts []string
	for _, name := range slices.Backward(s.names) {
		if body := s.bodies[name]; needed[name] {
			need(body)
			parts = append(parts, string(name)+" AS (\n  "+indented(body)+")")
		}
	}
	if slices.Reverse(parts); parts == nil {
		return string(query)
	}
	return "WITH " + strings.Join(parts, ",\n") + "\n" + string(query)
}

// indented leaves alone a line end that is part of a name.
func indented(body sql.Expr) string {
	quotedOrLineEnd := regexp.MustCompile("'[^']*'|`[^`]*`|\n")
	return quotedOrLineEnd.ReplaceAllStringFunc(string(body), func(found string) string {
		if found == "\n" {
			return "\n  "
		}
		return found
	})
}

// A selection is the items of a SELECT.
type selection struct{ items, names []sql.Expr }

// add returns the name.
func (s *selection) add(name, v sql.Expr) sql.Expr {
	if v != name {
		v += " AS " + name
	}
	s.items, s.names = append(s.items, v), append(s.names, name)
	return name
}

func (s *selection) from(source sql.Expr) sql.Expr {
	return sql.F("SELECT\n  $1\nFROM $2", sql.Join(s.items, ",\n  "), source)
}

// extending returns a selection of all the columns of its source, to add to.
func extending() *selection { return &selection{items: []sql.Expr{"*"}} }

// asStruct returns the items as one value.
func (s *selection) asStruct() sql.Expr { return sql.F("struct($1)", sql.List(s.items...)) }

func numbered(prefix sql.Expr, n int) sql.Expr { return prefix + sql.Int(n) }

// numberedList names values prefix0, prefix1 and so on.
func numberedList(prefix sql.Expr, values []sql.Expr) (s selection) {
	for i, v := range values {
		s.add(numbered(prefix, i), v)
	}
	return s
}

func unionAll(queries ...sql.Expr) sql.Expr {
	return sql.F("(\n$1)", sql.Join(queries, "\nUNION ALL\n"))
}

// over returns the start of a window, which may have no partitions.
func over(partition []sql.Expr, order sql.Expr) sql.Expr {
	if len(partition) == 0 {
		return "ORDER BY " + order
	}
	return sql.F("PARTITION BY $1 ORDER BY $2", sql.List(partition...), order)
}
