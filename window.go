package tenon

import (
	"time"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

// TimeColumn names the column that holds each row's time in both tables, for [Window] or [Within].
func TimeColumn[C ColumnName](column C) JoinOption { return TimePair(column, column) }

// TimePair is [TimeColumn] for columns that differ between the tables.
func TimePair[L, R ColumnName](left L, right R) JoinOption {
	pairs := []columns.Pair{{refOf(left), refOf(right)}}
	return func(s *joinSettings) {
		s.timing.Time = func(_, _ columns.Scope) ([]columns.Pair, error) { return pairs, nil }
	}
}

// ParseTime is [TimeColumn] as the command takes it: "at", "seen=paid".
func ParseTime(text string) JoinOption {
	return func(s *joinSettings) {
		s.timing.Time = func(left, right columns.Scope) ([]columns.Pair, error) { return columns.ParsePairs(text, left, right) }
	}
}

// Window lets rows meet only within a window, which holds its start and not its end:
// "fixed:1m", "fixed:1h+15m", "sliding:10m/1m", "session:5m", or "calendar:day",
// week, month or year in the [TimeZone]. The result begins with window_start and
// window_end, and is ordered by the end and then the start. Finite tables need not be sorted.
func Window(form string) JoinOption { return func(s *joinSettings) { s.timing.Window = &form } }

// Within lets rows meet only if their times are at most that far apart.
func Within(distance time.Duration) JoinOption {
	return func(s *joinSettings) { s.timing.Within = &distance }
}

// combineInTime is the join of finite tables with a window or a distance.
func (s *session) combineInTime(request plan.Request, settings joinSettings, inputs [2]table.Source) (table.Source, error) {
	p, err := windowed.Plan(request, &settings.timing, describe(inputs))
	if err != nil {
		return nil, s.withNotes(err)
	}
	if settings.timing.Within != nil {
		j := join.New(p, inputs[table.Left], inputs[table.Right])
		s.steps = append(s.steps, &step{join: j, unmatched: settings.unmatched})
		return j, nil
	}
	j, err := windowed.New(p, settings.timing, inputs)
	if err != nil {
		return nil, err
	}
	j.Tapped = settings.unmatched != [2]string{}
	s.steps = append(s.steps, &step{join: j.Join, unmatched: settings.unmatched})
	return j, nil
}

func describe(inputs [2]table.Source) [2]table.Description {
	return [2]table.Description{inputs[table.Left].Describe(), inputs[table.Right].Describe()}
}
