package eval

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// columnBehind returns the column that n is, or that it reads text from, or nil.
func columnBehind(n *Node) *Node {
	if n.Op == Call && (n.Name == readName || n.Name == missingName) && len(n.Args) == 1 {
		n = n.Args[0]
	}
	if n.table == "" {
		return nil
	}
	return n
}

func typeFlag(column *Node, spec string) string {
	return "--type " + columns.ShellWord([...]string{"left.", "right."}[column.Side]+columns.Spell(column.Name)+"="+spec)
}

// remedyFor ends a message with the way to give n a type.
func remedyFor(n *Node, spec string) string {
	if column := columnBehind(n); column != nil {
		return ": add " + typeFlag(column, spec)
	}
	return ": write cast(... as " + spec + ")"
}

// typeRemedy ends a message about operands whose types do not suit, if a flag might mend them.
func typeRemedy(operands ...*Node) string {
	var column *Node
	wanted := Type{Kind: Decimal}
	for _, n := range operands {
		if behind := columnBehind(n); behind != nil && (column == nil || behind.Type.Kind == Text && column.Type.Kind != Text) {
			if column != nil {
				wanted = operands[0].Type
			}
			column = behind
		} else {
			wanted = n.Type
		}
	}
	if column == nil {
		return ""
	}
	if wanted.Kind == Text && column.Type.Kind == Text {
		wanted = Type{Kind: Decimal}
	}
	return ": use cast, or set a type, such as " + typeFlag(column, wanted.flagName())
}

// explain says why a cell does not read as the type of n, and what would settle it.
func (r reader) explain(n *Node, cell []byte, verdict value.Verdict) string {
	column := columnBehind(n)
	subject := fmt.Sprintf("%.80q", cell)
	// flag offers a type for the column, and otherwise the advice for any other text.
	flag := func(otherwise string, specs ...string) string {
		if column == nil || r.isCast && len(specs) < 2 {
			return otherwise
		}
		advice := ": add " + typeFlag(column, specs[0])
		for _, spec := range specs[1:] {
			advice += " or " + typeFlag(column, spec)
		}
		return advice
	}
	if column != nil {
		subject += fmt.Sprintf(" in column %q", column.Name)
	}
	_, asNumber := value.ParseNumber(cell)
	_, asMoment := value.ParseTimestamp(cell)
	_, asDuration := value.ParseDuration(cell)
	switch t, own := n.Type, typeOfCell(cell); {
	case asNumber == value.Ambiguous:
		return subject + " could be read two ways" + flag(": write it without commas", "number:1,234.5", "number:1.234,5")
	case asMoment == value.Ambiguous:
		kind, clock := "date", ""
		if colons := countOf(cell, ':'); colons > 0 {
			kind, clock = "timestamp", " %H:%M:%S"[:min(9, 3+3*colons)]
		}
		mark := string(dateSeparator(cell))
		return subject + " could be read two ways" + flag(": write the year first",
			kind+":%d"+mark+"%m"+mark+"%Y"+clock, kind+":%m"+mark+"%d"+mark+"%Y"+clock)
	case asDuration == value.Ambiguous:
		return subject + " has no one length: write it in days or hours"
	case verdict == value.Inexact && own.Kind == Decimal:
		return subject + " " + tooManyDigits + flag("", "double")
	case verdict == value.Ambiguous && own.isMoment():
		return subject + " meets both times with a zone and times without: " + zoneRemedy
	case verdict == value.Inexact && t.Kind == Date:
		return subject + " has a time of day, among dates" + flag("", "timestamp")
	case verdict == value.Inexact && t.Kind == Timestamp:
		return fmt.Sprintf("%s is a time that clocks in %s skip", subject, r.zone)
	}
	wanted := n.Type.noun()
	switch n.Type.Kind {
	case Null:
		wanted = "a number, a date or an interval"
	case Timestamp:
		wanted = "a date or a timestamp"
	}
	switch {
	case column == nil && r.isCast:
		return subject + " is not " + wanted
	case column == nil:
		return subject + " is not " + wanted + ": use cast, or order a column as text with --type NAME=text"
	}
	advice := ": if it stands for a missing value, add --null " + columns.ShellWord(fmt.Sprintf("%.80s", cell))
	if !r.isCast && n.Type.Kind != Boolean {
		advice += "; to order the column as text, " + typeFlag(column, "text")
	}
	return subject + " is not " + wanted + advice
}

func countOf(cell []byte, b byte) int { return bytes.Count(cell, []byte{b}) }

func dateSeparator(cell []byte) byte { return cell[bytes.IndexAny(cell, "-/.")] }

// strays remembers the first cell of a column that did not read as the type it was tested against.
type strays struct {
	column *Node
	as     Type

	mu    sync.Mutex
	found bool
	where table.Place
	cell  string
}

func (s *strays) note(where table.Place, cell []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.found || isBefore(where, s.where) {
		s.found, s.where, s.cell = true, where, fmt.Sprintf("%.80q", cell)
	}
}

func isBefore(p, q table.Place) bool { return p.Name < q.Name || p.Name == q.Name && p.Line < q.Line }

// Warnings names the columns in which an equality met cells that it could not read, and
// counts the rows that Terms.Prepare found without a valid geometry. Call it once evaluation is over.
func (c *Compiler) Warnings() (warnings []string) {
	for _, s := range c.strays {
		if s.found {
			warnings = append(warnings, fmt.Sprintf("%s: %s in column %q is not %s, so it and any cell like it equalled nothing",
				s.where, s.cell, s.column.Name, s.as.noun()))
		}
	}
	return append(warnings, c.warnings()...)
}
