package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tenon/tenon/internal/printable"
)

// String returns a few lines for each step: its counts, hints and warnings.
func (r *Report) String() string {
	var b strings.Builder
	above := ""
	for _, step := range r.Steps() {
		// A result is named after all its inputs, which grows long in a chain.
		name := step.Left.Name + "+" + step.Right.Name
		if step.Left.Name == above {
			step.Left.Name = "the result above"
		}
		if above = name; step.Operation != "" {
			step.writeCounts(&b)
		}
		for _, hint := range step.Hints {
			b.WriteString("hint: " + printable.Line(hint.Message) + "\n")
		}
		b.WriteString(step.WarningLines())
	}
	return b.String()
}

// WarningLines returns the warnings of every step, one to a line.
func (r *Report) WarningLines() string {
	var b strings.Builder
	for _, step := range r.Steps() {
		for _, warning := range step.Warnings {
			b.WriteString("warning: " + printable.Line(warning) + "\n")
		}
	}
	return b.String()
}

func (r *Report) writeCounts(b *strings.Builder) {
	fmt.Fprintf(b, "%s: %s", r.Operation, Rows(r.Rows))
	if r.Left.Matched > 0 {
		b.WriteString(", " + r.Relationship)
	}
	b.WriteString("\n")
	lines := [2][4]string{r.Left.cells(), r.Right.cells()}
	width := func(i int) int { return max(runewidth.StringWidth(lines[0][i]), runewidth.StringWidth(lines[1][i])) }
	for i, side := range []Side{r.Left, r.Right} {
		line := lines[i]
		fmt.Fprintf(b, "  %-5s  %s  %*s  %*s  %*s%s\n", [2]string{"left", "right"}[i],
			runewidth.FillRight(line[0], width(0)), width(1), line[1], width(2), line[2], width(3), line[3], side.asides())
	}
}

func (s Side) cells() [4]string {
	return [4]string{printable.Line(s.Name), Rows(s.Rows), Number(s.Matched) + " matched", Number(s.Unmatched) + " unmatched"}
}

func (s Side) asides() string {
	var asides []string
	if s.AtLeast {
		asides = append(asides, "only first matches were sought")
	}
	if s.MissingKeys > 0 {
		asides = append(asides, Number(s.MissingKeys)+" with no key")
	}
	if s.EmptyRows > 0 {
		asides = append(asides, Number(s.EmptyRows)+" empty, skipped")
	}
	if asides == nil {
		return ""
	}
	return "  (" + strings.Join(asides, "; ") + ")"
}

// Number writes a count with commas between the thousands.
func Number(n int64) string {
	digits := []byte(strconv.FormatInt(n, 10))
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = slices.Insert(digits, at, ',')
	}
	return string(digits)
}

// Rows writes a number of rows.
func Rows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return Number(n) + " rows"
}

// Key writes a key for a message.
func Key(cells []string) string {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		quoted[i] = fmt.Sprintf("%.80q", cell)
	}
	if len(quoted) == 1 {
		return quoted[0]
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

// ManyToManyWarning is for a key that repeats on both sides. The aside follows the key.
func ManyToManyWarning(d Duplicate, aside string) string {
	return fmt.Sprintf(
		"many-to-many: the key %s is on %s left and %s right rows, which make %s; add a key, keep one match with --match first, or forbid this with --expect m:1",
		Key(d.Key)+aside, Number(d.Left), Number(d.Right), Rows(d.Pairs()))
}

// Relationship spells whether each side has at most one row for a row of the other, such as m:1.
func Relationship(oneLeft, oneRight bool) string {
	letter := map[bool]string{true: "1", false: "m"}
	return letter[oneLeft] + ":" + letter[oneRight]
}
