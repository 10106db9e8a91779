package tenon

import (
	"regexp"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/value"
)

// A Column refers to a column otherwise than by name.
type Column struct{ ref columns.Ref }

// At refers to a column by its position, counted from 0.
func At(position int) Column { return Column{columns.At(position)} }

// ID refers to a table's feature ids or, where it has none, its row numbers from 1.
func ID() Column { return Column{columns.ID()} }

// A ColumnName is a name or a [Column]. A name matches exactly or, failing
// that, the one column equal to it apart from case and surrounding spaces.
type ColumnName interface{ string | Column }

func refOf[C ColumnName](column C) columns.Ref {
	if name, ok := any(column).(string); ok {
		return columns.Named(name)
	}
	return any(column).(Column).ref
}

func refsOf[C ColumnName](names []C) []columns.Ref {
	refs := make([]columns.Ref, len(names))
	for i, name := range names {
		refs[i] = refOf(name)
	}
	return refs
}

// A ColumnPredicate chooses columns, which keep their order. The zero value chooses none.
type ColumnPredicate struct{ choose columns.Predicate }

func (p ColumnPredicate) predicate() columns.Predicate {
	if p.choose == nil {
		return columns.Or()
	}
	return p.choose
}

// AllColumns chooses every column.
func AllColumns() ColumnPredicate { return ColumnPredicate{columns.All()} }

// ColumnNameIsIn chooses the given columns. One that is absent is [ErrColumnDoesNotExist].
func ColumnNameIsIn[C ColumnName](names ...C) ColumnPredicate {
	return ColumnPredicate{columns.Among(refsOf(names)...)}
}

// ColumnNameMatches chooses the columns in whose name pattern is found.
func ColumnNameMatches(pattern *regexp.Regexp) ColumnPredicate {
	return ColumnPredicate{columns.Matching(pattern)}
}

// A TypeFamily is a group of column types, such as all the numbers.
type TypeFamily = value.Kind

// The families of types.
const (
	Text      = value.Text
	Binary    = value.Binary
	Number    = value.Number
	Boolean   = value.Boolean
	Date      = value.Date
	Time      = value.Time
	Timestamp = value.Timestamp
	Duration  = value.Duration
	Nested    = value.Nested
)

// ColumnHasType chooses the columns of one family of types. CSV columns are [Text] unless [Type] says otherwise.
func ColumnHasType(family TypeFamily) ColumnPredicate { return ColumnPredicate{columns.OfKind(family)} }

// ParseColumns reads a selection as the command takes it: a comma list of
// names, positions (@3), globs (price_*), /patterns/, type:number, and !item to leave out.
func ParseColumns(list string) ColumnPredicate { return ColumnPredicate{columns.Parse(list)} }

// And chooses the columns that both p and q do.
func (p ColumnPredicate) And(q ColumnPredicate) ColumnPredicate {
	return ColumnPredicate{columns.And(p.predicate(), q.predicate())}
}

// Or chooses the columns that p or q does.
func (p ColumnPredicate) Or(q ColumnPredicate) ColumnPredicate {
	return ColumnPredicate{columns.Or(p.predicate(), q.predicate())}
}

// Not chooses the columns that p does not.
func Not(p ColumnPredicate) ColumnPredicate { return ColumnPredicate{columns.Not(p.predicate())} }
