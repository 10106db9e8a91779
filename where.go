package tenon

import (
	"fmt"
	"time"

	"github.com/tenon/tenon/expr"
	"github.com/tenon/tenon/internal/fault"
)

// Where adds a condition that a pair of rows must meet, besides any keys.
// Several must all hold. In an outer join a row that fails it is unmatched, not dropped.
//
// Equalities, ranges, overlaps and their unions are found through indexes however they are worded.
func Where(condition expr.Expr) JoinOption { return ParseWhere(condition.String()) }

// ParseWhere is [Where] for a condition as the command takes it: "l.t >= r.start and l.t < r.stop".
func ParseWhere(condition string) JoinOption {
	return func(s *joinSettings) { s.Where.Conditions = append(s.Where.Conditions, condition) }
}

// AsOf keeps, of each left row's candidates that meet an inequality between the
// two tables, the closest. Of equal right values, looking back takes the last
// and looking forward the first. Neither table needs to be sorted.
func AsOf(inequality expr.Expr) JoinOption { return ParseAsOf(inequality.String()) }

// ParseAsOf is [AsOf] for an inequality as the command takes it: "l.traded >= r.quoted".
func ParseAsOf(inequality string) JoinOption {
	return func(s *joinSettings) { s.Where.AsOf = append(s.Where.AsOf, inequality) }
}

// Nearest keeps, of each left row's candidates, the one for which distance is
// least, and of several such the first. A pair whose distance is missing does not match.
func Nearest(distance expr.Expr) JoinOption { return ParseNearest(distance.String()) }

// ParseNearest is [Nearest] for a distance as the command takes it: "abs(l.x - r.x)".
func ParseNearest(distance string) JoinOption {
	return func(s *joinSettings) { s.Where.Nearest = append(s.Where.Nearest, distance) }
}

// KeepNearest makes [Nearest] keep k rows, the nearest first.
func KeepNearest(k int) JoinOption {
	return func(s *joinSettings) {
		if s.Where.K = k; k < 1 {
			s.err = fault.Request("--k is %d: it must be at least 1", k)
		}
	}
}

// KeepTies makes [Nearest] also keep every row that is as near as the last one kept.
func KeepTies() JoinOption { return func(s *joinSettings) { s.Where.Ties = true } }

// Tolerance is the greatest distance at which [AsOf] or [Nearest] matches: a number, or a duration between times.
func Tolerance[T int | int64 | float64 | time.Duration](limit T) JoinOption {
	return ParseTolerance(fmt.Sprint(limit))
}

// ParseTolerance is [Tolerance] for a limit as the command takes it: "10", "0.5", "5m".
func ParseTolerance(limit string) JoinOption {
	return func(s *joinSettings) { s.Where.Tolerance = &limit }
}

// DistanceColumn adds a column of that name with the distance that [AsOf] or [Nearest] found.
func DistanceColumn(name string) JoinOption {
	return func(s *joinSettings) { s.Where.DistanceColumn = &name }
}
