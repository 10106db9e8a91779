package tenon

import (
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

// A JoinOption says how to join two tables.
type JoinOption func(*joinSettings)

type joinSettings struct {
	plan.Request
	timing    windowed.Timing
	unmatched [2]string
	err       error
}

// On adds keys: columns that both tables have, and that must be equal.
func On[C ColumnName](keys ...C) JoinOption {
	var pairs []columns.Pair
	for _, ref := range refsOf(keys) {
		pairs = append(pairs, columns.Pair{ref, ref})
	}
	return onPairs(pairs...)
}

// OnPair adds a key whose columns differ between the tables.
func OnPair[L, R ColumnName](left L, right R) JoinOption {
	return onPairs(columns.Pair{refOf(left), refOf(right)})
}

func onPairs(pairs ...columns.Pair) JoinOption {
	return onList(func(_, _ columns.Scope) ([]columns.Pair, error) { return pairs, nil })
}

// ParseOn adds keys as the command takes them: "id", "customer=id", "a,b=c", "@1".
func ParseOn(keys string) JoinOption {
	return onList(func(left, right columns.Scope) ([]columns.Pair, error) { return columns.ParsePairs(keys, left, right) })
}

func onList(list plan.KeyList) JoinOption { return func(s *joinSettings) { s.On = append(s.On, list) } }

// A Kind says which rows a join writes.
type Kind = plan.Kind

// The kinds of join.
const (
	// Inner writes the pairs.
	Inner = plan.Inner
	// Left, Right and Full also write that side's unmatched rows, or both sides'.
	Left  = plan.Left
	Right = plan.Right
	Full  = plan.Full
	// Semi writes the left rows that match, once each, and Anti those that do not.
	Semi = plan.Semi
	Anti = plan.Anti
	// Cross needs no key or condition, and without one pairs every row with every row.
	Cross = plan.Cross
)

// ParseKind reads the name of a kind, or Spark's or SQL's for it, such as "left_outer".
func ParseKind(name string) (Kind, error) { return plan.ParseKind(name) }

// How sets the kind of join. The default is [Inner].
func How(kind Kind) JoinOption {
	return func(s *joinSettings) {
		if s.Kind = kind; kind > Cross {
			s.err = fault.Request("%d is not a kind of join", kind)
		}
	}
}

// MatchFirst keeps only each left row's first match, in the right table's order.
func MatchFirst() JoinOption { return func(s *joinSettings) { s.Pick = match.First } }

// MatchLast keeps only each left row's last match.
func MatchLast() JoinOption { return func(s *joinSettings) { s.Pick = match.Last } }

// NullsEqual makes a missing key match a missing key. By default it matches nothing.
func NullsEqual() JoinOption { return func(s *joinSettings) { s.NullsEqual = true } }

// Strict demands that names match exactly, that a pair of keys has one type, and that no name repeats in the result.
func Strict() JoinOption { return func(s *joinSettings) { s.Equality.Strict = true } }

// A Normalization is a set of differences between text keys. Combine them with |.
type Normalization = equality.Normalization

// The differences that [Normalize] can overlook.
const (
	TrimSpaces   = equality.Trim
	FoldCase     = equality.Case
	UnicodeForms = equality.Unicode
	LeadingZeros = equality.Zeros
)

// Normalize overlooks some differences when it compares keys. The values written stay as they are.
func Normalize(n Normalization) JoinOption {
	return func(s *joinSettings) { s.Equality.Normalize |= n }
}

// SelectLeft chooses the left columns to write. The default is all of them.
func SelectLeft(p ColumnPredicate) JoinOption {
	return func(s *joinSettings) { s.Shape.Select[table.Left] = p.predicate() }
}

// SelectRight chooses the right columns to write. The default is all but the keys.
func SelectRight(p ColumnPredicate) JoinOption {
	return func(s *joinSettings) { s.Shape.Select[table.Right] = p.predicate() }
}

// LeftPrefix goes in front of the name of every left column.
func LeftPrefix(prefix string) JoinOption {
	return func(s *joinSettings) { s.Shape.Prefix[table.Left] = prefix }
}

// RightPrefix goes in front of the name of every right column.
func RightPrefix(prefix string) JoinOption {
	return func(s *joinSettings) { s.Shape.Prefix[table.Right] = prefix }
}

// KeysFirst moves the keys to the front, as Spark does.
func KeysFirst() JoinOption { return func(s *joinSettings) { s.Shape.KeysFirst = true } }

// Indicator adds a last column of that name, holding "both", "left" or "right".
func Indicator(name string) JoinOption { return func(s *joinSettings) { s.Shape.Indicator = name } }
