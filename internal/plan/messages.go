package plan

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// Relationship spells AtMostOne as --expect does, such as m:1.
func (g Guards) Relationship() string {
	return report.Relationship(g.AtMostOne[table.Left], g.AtMostOne[table.Right])
}

// CheckEqualRows fails if rows are to pair in order and the sides differ in length.
func (p *Plan) CheckEqualRows(left, right int64) error {
	if !p.NeedsEqualRows || left == right {
		return nil
	}
	return p.NoCondition(fmt.Sprintf("they have %s and %s, so rows cannot pair in order", report.Number(left), report.Rows(right)))
}

// KeyNames returns the names of each key's left and right column.
func (p *Plan) KeyNames() (names [][2]string) {
	for _, k := range p.Keys {
		names = append(names, [2]string{k.Fields[table.Left].Name, k.Fields[table.Right].Name})
	}
	return names
}

// TypesRead names the types that a side's text keys are read as.
func (p *Plan) TypesRead(side table.Side) string {
	var types []string
	for _, k := range p.Keys {
		if k.Reader(side).ReadsText() {
			types = append(types, value.Describe(k.Fields[side.Other()].Type))
		}
	}
	return strings.Join(types, " or ")
}

// UnreadableWarning is for the rows of a side whose text keys do not read as the other side's type.
func (p *Plan) UnreadableWarning(side table.Side, rows int64, example string) string {
	return fmt.Sprintf("%s of the %s side matched nothing because the key does not read as %s, such as %s: --null names a marker for missing values, --type a format",
		report.Rows(rows), side, p.TypesRead(side), example)
}

// ConflictWarning is for the left rows whose matches differ in what is looked up.
func (p *Plan) ConflictWarning(rows int64, key string) string {
	used, other := "first", "last"
	if p.Pick == match.Last {
		used, other = other, used
	}
	return fmt.Sprintf("%s had several matches with different values, such as the key %s, and got the %s; --match %s takes the %[4]s",
		report.Rows(rows), key, used, other)
}
