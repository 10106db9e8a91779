package page

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/report"
)

type view struct {
	Style template.CSS
	Steps []step
}

func (v view) Last() step    { return v.Steps[len(v.Steps)-1] }
func (v view) IsChain() bool { return len(v.Steps) > 1 }

type step struct {
	report.Report
	Number int
}

// Meaning says the relationship in words.
func (s step) Meaning() string {
	if s.Left.Matched == 0 {
		return "Nothing matched."
	}
	return map[string]string{
		"1:1": "One to one: no row matched more than once.",
		"m:1": "Many to one: several left rows share a right row.",
		"1:m": "One to many: some left rows are repeated, once for each match.",
		"m:m": "Many to many: rows of both sides are repeated.",
	}[s.Relationship]
}

// A side is one input as the page shows it.
type side struct {
	report.Side
	Which  string
	Sample report.Sample
	keys   []string
}

func (s step) Sides() []side {
	sides := []side{{Side: s.Left, Which: "left"}, {Side: s.Right, Which: "right"}}
	if s.Details != nil {
		sides[0].Sample, sides[1].Sample = s.Details.UnmatchedLeft, s.Details.UnmatchedRight
		for _, names := range s.Details.KeyColumns {
			sides[0].keys, sides[1].keys = append(sides[0].keys, names[0]), append(sides[1].keys, names[1])
		}
	}
	return sides
}

func (s side) IsKey(column int) bool { return slices.Contains(s.keys, s.Sample.Columns[column]) }
func (s side) Shown() int64          { return int64(len(s.Sample.Rows)) }

// Columns lists the sample's columns with the keys first, where they need no scrolling to.
func (s side) Columns() (order []int) {
	for _, wantKey := range []bool{true, false} {
		for column := range s.Sample.Columns {
			if s.IsKey(column) == wantKey {
				order = append(order, column)
			}
		}
	}
	return order
}

// Width is the matched part of the side's bar, in percent.
func (s side) Width() float64 {
	if s.Unmatched == 0 {
		return width(s.Matched, s.Rows)
	}
	return min(width(s.Matched, s.Rows), 100-leastWidth)
}

// Gap is the rest of the bar.
func (s side) Gap() float64 { return 100 - s.Width() }

// leastWidth keeps a few rows among millions in sight.
const leastWidth = 0.6

func width(part, whole int64) float64 {
	if part == 0 {
		return 0
	}
	return max(leastWidth, float64(int(1000*float64(part)/float64(whole)))/10)
}

// A bar is one line of a bar chart.
type bar struct {
	Label string
	Rows  int64
	Width float64
	// Class is none, one or many.
	Class string
}

func (s step) Spread() (bars []bar) {
	if s.Details == nil || s.Left.Rows == 0 {
		return nil
	}
	for _, b := range s.Details.Spread {
		label := report.Number(b.From)
		if b.To > b.From {
			label += "–" + report.Number(b.To)
		}
		bars = append(bars, bar{label, b.Rows, width(b.Rows, s.Left.Rows), [3]string{"none", "one", "many"}[min(b.From, 2)]})
	}
	return bars
}

// percent never rounds a few rows to none, nor most to all.
func percent(part, whole int64) string {
	switch share := 100 * float64(part) / float64(max(whole, 1)); {
	case part == 0 || part == whole:
		return fmt.Sprintf("%.0f%%", share)
	case share < 0.1:
		return "<0.1%"
	case share > 99.9:
		return ">99.9%"
	default:
		return fmt.Sprintf("%.1f%%", share)
	}
}

// A cause is a hint as the page shows it.
type cause struct{ report.Hint }

func (s step) Causes() (causes []cause) {
	for _, h := range s.Hints {
		causes = append(causes, cause{h})
	}
	return causes
}

// Finding is the message without the example and the flag, which are shown beside it.
func (c cause) Finding() string {
	finding := strings.TrimSuffix(c.Message, ": add "+c.Flag)
	if c.Kind != "null_marker" {
		finding, _, _ = strings.Cut(finding, ` ("`)
	}
	return finding
}
