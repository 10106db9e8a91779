package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/printable"
	"github.com/tenon/tenon/internal/table"
)

// A Key is a likely way to join two tables.
type Key struct {
	// On is the columns, as --on takes them.
	On string
	// Normalize is what has to be overlooked for the values to match.
	Normalize equality.Normalization
	// Relationship is "1:1", "1:m", "m:1" or "m:m", by whether values repeat on each side.
	Relationship string
	// LeftMatched and RightMatched are the shares of each side's rows that would match, from 0 to 1.
	LeftMatched, RightMatched float64
	// Estimated says that the relationship and shares come from a sample.
	Estimated bool
}

func (s *search) describe(c *candidate) Key {
	left, right := c.sketches[table.Left], c.sketches[table.Right]
	pairs := make([]string, len(left.columns))
	for i := range pairs {
		pairs[i] = s.spell(table.Left, left.columns[i])
		if other := s.spell(table.Right, right.columns[i]); other != pairs[i] {
			pairs[i] += "=" + other
		}
	}
	letter := map[bool]string{true: "1", false: "m"}
	return Key{
		On: strings.Join(pairs, ","), Normalize: c.normalize, Relationship: letter[left.isUnique()] + ":" + letter[right.isUnique()],
		LeftMatched: c.overlap[table.Left].rows, RightMatched: c.overlap[table.Right].rows, Estimated: !left.isComplete() || !right.isComplete(),
	}
}

// spell refers to a column by position if its name is ambiguous, or would not survive being printed and pasted.
func (s *search) spell(side table.Side, column int) string {
	name := s.field(side, column).Name
	if found, err := columns.ScopeOf(s.tables[side], true).Find(columns.Named(name)); err != nil || found != column || printable.Line(name) != name {
		return columns.At(column).String()
	}
	return columns.Spell(name)
}

// Flags returns what to add to a command to join on the key, quoted for a shell.
func (k Key) Flags() string {
	flags := "--on " + columns.ShellWord(k.On)
	if k.Normalize != 0 {
		flags += " --normalize " + k.Normalize.String()
	}
	return flags
}

// Table lists keys under a heading, one to a line.
func Table(keys []Key) string {
	const heading = "likely keys"
	width := len(heading)
	for _, k := range keys {
		width = max(width, 2+runewidth.StringWidth(k.Flags()))
	}
	var b strings.Builder
	line := func(flags, relationship, left, right string) {
		fmt.Fprintf(&b, "%s  %3s  %12s  %13s\n", runewidth.FillRight(flags, width), relationship, left, right)
	}
	line(heading, "", "left matched", "right matched")
	for _, k := range keys {
		line("  "+k.Flags(), k.Relationship, k.percent(k.LeftMatched), k.percent(k.RightMatched))
	}
	return b.String()
}

// percent never rounds a few rows to none, nor most to all.
func (k Key) percent(share float64) string {
	text := fmt.Sprintf("%.0f%%", 100*share)
	if at := slices.Index([]string{"0%", "100%"}, text); at >= 0 && share != 1 {
		return [2]string{"under 1%", "over 99%"}[at]
	}
	if k.Estimated {
		return "about " + text
	}
	return text
}
