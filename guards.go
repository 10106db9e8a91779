package tenon

import (
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

// A Relationship says how many left rows may match how many right rows.
type Relationship string

// The relationships that can be expected.
const (
	OneToOne  Relationship = "1:1"
	OneToMany Relationship = "1:m"
	ManyToOne Relationship = "m:1"
)

// Expect fails the join with [ErrExpectation] unless its matches have the given
// relationship. Under [MatchFirst] and [MatchLast] it judges all the candidates.
func Expect(r Relationship) JoinOption {
	return func(s *joinSettings) {
		if r != OneToOne && r != OneToMany && r != ManyToOne {
			s.err = fault.Request("cannot expect %q: the relationships are 1:1, 1:m and m:1", r)
		}
		s.Guards.AtMostOne = [2]bool{r != ManyToOne, r != OneToMany}
	}
}

// Sides names one input of a join, or both.
type Sides string

// The choices of Sides.
const (
	LeftSide  Sides = "left"
	RightSide Sides = "right"
	BothSides Sides = "both"
)

// RequireMatch fails the join with [ErrExpectation] if a row of the given sides matches nothing.
func RequireMatch(sides Sides) JoinOption {
	return func(s *joinSettings) {
		if sides != LeftSide && sides != RightSide && sides != BothSides {
			s.err = fault.Request("cannot require a match of %q: the sides are left, right and both", sides)
		}
		s.Guards.AllMatch[table.Left] = s.Guards.AllMatch[table.Left] || sides != RightSide
		s.Guards.AllMatch[table.Right] = s.Guards.AllMatch[table.Right] || sides != LeftSide
	}
}

// MaxRows fails the join with [ErrExpectation] as soon as its result has more than n rows.
func MaxRows(n int64) JoinOption {
	return func(s *joinSettings) {
		if s.Guards.MaxRows = &n; n < 0 {
			s.err = fault.Request("a result cannot have at most %d rows", n)
		}
	}
}

// UnmatchedLeft saves the left rows that match nothing to a file, in the same pass as the join.
func UnmatchedLeft(path string) JoinOption {
	return func(s *joinSettings) { s.unmatched[table.Left] = path }
}

// UnmatchedRight saves the right rows that match nothing to a file.
func UnmatchedRight(path string) JoinOption {
	return func(s *joinSettings) { s.unmatched[table.Right] = path }
}
