package plan

import (
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

// A Kind says which rows a join writes.
type Kind uint8

// The kinds of join.
const (
	Inner Kind = iota
	Left
	Right
	Full
	Semi
	Anti
	Cross
)

// KindNames lists the kinds in order.
var KindNames = []string{"inner", "left", "right", "full", "semi", "anti", "cross"}

var kindAliases = map[string]Kind{
	"outer": Full, "fullouter": Full, "leftouter": Left, "rightouter": Right, "leftsemi": Semi, "leftanti": Anti,
}

func (k Kind) String() string { return KindNames[k] }

// ParseKind reads a kind's name, or Spark's or SQL's for it, ignoring case, spaces and underscores.
func ParseKind(text string) (Kind, error) {
	name := strings.ToLower(strings.NewReplacer(" ", "", "_", "", "-", "").Replace(text))
	for kind, known := range KindNames {
		if name == known {
			return Kind(kind), nil
		}
	}
	if kind, ok := kindAliases[name]; ok {
		return kind, nil
	}
	return 0, fault.Request("%q is not a kind of join: use one of %s", text, strings.Join(KindNames, ", "))
}

// Pads reports whether the unmatched rows of one side are written, with the other side's columns missing.
func (k Kind) Pads(side table.Side) bool {
	return k == Full || k == Left && side == table.Left || k == Right && side == table.Right
}

// Filters reports that the join only chooses among left rows.
func (k Kind) Filters() bool { return k == Semi || k == Anti }
