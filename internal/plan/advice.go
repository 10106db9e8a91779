package plan

import (
	"errors"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

// withKeyAdvice says how to write a key whose column one side lacks, if the other side has it.
func (p *Plan) withKeyAdvice(err error, pair columns.Pair, lacking table.Side) error {
	missing, ok := errors.AsType[*fault.ColumnError](err)
	if !ok || missing.Suggestions == nil || !p.scope(lacking.Other()).Has(pair[lacking].String()) {
		return err
	}
	names := [2]string{columns.Spell(pair[table.Left].String()), columns.Spell(pair[table.Right].String())}
	switch {
	case pair[table.Left] == pair[table.Right]:
		names[lacking] = "NAME"
		missing.Message += "; if it has another name there, write --on " + columns.ShellWord(names[table.Left]+"="+names[table.Right])
	case p.scope(lacking).Has(pair[lacking.Other()].String()):
		missing.Message += "; the left column comes first: write --on " + columns.ShellWord(names[table.Right]+"="+names[table.Left])
	}
	return err
}
