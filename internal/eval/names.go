package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/syntax"
	"github.com/tenon/tenon/internal/table"
)

func (b *builder) column(s *syntax.Node) *Node {
	side, index, err := b.find(s)
	if bad, ok := errors.AsType[*fault.ColumnError](err); ok {
		bad.Message = b.place.point("%s", bad.Message)
	}
	if err != nil {
		return b.stop(err)
	}
	field := b.Tables[side].Schema.Fields[index]
	slot := slices.IndexFunc(b.columns[side], func(column table.Column) bool { return column.Index == index })
	if slot < 0 {
		slot, b.columns[side] = len(b.columns[side]), append(b.columns[side], table.Column{Index: index, As: field})
	}
	n := &Node{Op: Column, Type: typeOfField(field), Name: field.Name, Side: side, Index: slot, table: b.Tables[side].Name, place: b.place}
	return n.seal()
}

func (b *builder) find(s *syntax.Node) (table.Side, int, error) {
	ref := columns.Named(s.Text)
	if s.Op == syntax.Reference {
		ref = columns.Typed(s.Text)
	}
	left, right := columns.ScopeOf(b.Tables[table.Left], b.Options.Strict), columns.ScopeOf(b.Tables[table.Right], b.Options.Strict)
	switch inLeft, inRight := left.Has(s.Text), right.Has(s.Text); {
	case s.Table == syntax.Left, s.Table == syntax.Unqualified && inLeft && !inRight:
		index, err := left.FindStored(ref)
		return table.Left, index, err
	case s.Table == syntax.Right, inRight && !inLeft:
		index, err := right.FindStored(ref)
		return table.Right, index, err
	case inLeft, s.Op == syntax.Reference:
		return 0, 0, &fault.ColumnError{Kind: fault.ErrDuplicatedColumns, Columns: []string{s.Text},
			Message: fmt.Sprintf("%s could be a column of either table: write left.%[1]s or right.%[1]s", s)}
	}
	either := columns.Scope{Table: "the join of " + left.Table + " and " + right.Table, Fields: slices.Concat(left.Fields, right.Fields), Strict: left.Strict}
	_, err := either.Find(ref)
	if bad, ok := errors.AsType[*fault.ColumnError](err); ok {
		bad.Table = ""
		if b.place.source[s.At] == '"' {
			bad.Message += "; text goes in 'single quotes'"
		}
	}
	return 0, 0, err
}
