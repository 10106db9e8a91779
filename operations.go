package tenon

import (
	"slices"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/plan"
)

// Append returns every row of t, once and in place, with [Columns] looked up in source.
//
// Without a key or condition, rows pair by feature id or, in tables of equal
// length that have none, in order. Of several matches the first is used, with a
// warning if they differ. A column that source lacks is skipped with a warning.
func (t *Table) Append(source *Table, options ...JoinOption) *Table {
	return t.combine(source, options, plan.Append)
}

// Columns names the columns that [Table.Append] adds, in the order it adds them.
func Columns[C ColumnName](names ...C) JoinOption {
	refs := refsOf(names)
	return appending(func(columns.Scope) []columns.Ref { return refs })
}

// ParseColumnList is [Columns] for a comma list, as the command takes it.
func ParseColumnList(list string) JoinOption {
	return appending(func(scope columns.Scope) []columns.Ref { return columns.ParseList(list, scope) })
}

func appending(list func(columns.Scope) []columns.Ref) JoinOption {
	return func(s *joinSettings) { s.Lookup.Columns = append(s.Lookup.Columns, list) }
}

// As names the columns that [Table.Append] adds, one to one with [Columns].
func As(names ...string) JoinOption {
	names = slices.Clone(names)
	return func(s *joinSettings) { s.Lookup.As = append(s.Lookup.As, names...) }
}

// Update returns t with each column that right also has overwritten by right's
// values, where they are present. Right rows that give one key different values
// are [ErrExpectation], unless [MatchFirst] or [MatchLast] chooses.
func (t *Table) Update(right *Table, options ...JoinOption) *Table {
	return t.combine(right, options, plan.Update)
}

// OnlyMissing makes [Table.Update] fill gaps and leave other values alone.
func OnlyMissing() JoinOption { return func(s *joinSettings) { s.Lookup.OnlyMissing = true } }

// CoGroup returns one row for each key, in the order first seen: the key, then
// "left" and "right", each a list of that side's rows without the key. Rows
// with a missing key form one group for each side.
func (t *Table) CoGroup(right *Table, options ...JoinOption) *Table {
	return t.combine(right, options, plan.CoGroup)
}

// Intersect returns the distinct rows of t that other has too, in the order
// first seen. Columns pair by name, and a missing value equals a missing value.
func (t *Table) Intersect(other *Table, options ...JoinOption) *Table {
	return t.combine(other, options, plan.Intersect)
}

// Subtract returns the distinct rows of t that other lacks, compared as by
// [Table.Intersect]. With a key it returns every row of t whose key other lacks, duplicates too.
func (t *Table) Subtract(other *Table, options ...JoinOption) *Table {
	return t.combine(other, options, plan.Subtract)
}

// KeepDuplicates makes [Table.Intersect] and [Table.Subtract] count equal rows, as SQL's ALL does.
func KeepDuplicates() JoinOption { return func(s *joinSettings) { s.KeepDuplicates = true } }
