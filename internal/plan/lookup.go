package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Lookup says what an append adds, or what an update overwrites.
type Lookup struct {
	Columns     []func(columns.Scope) []columns.Ref
	As          []string
	OnlyMissing bool
}

// Conflicts says what to do when the right rows of a key that is looked up differ.
type Conflicts uint8

// The choices of Conflicts.
const (
	IgnoreConflicts Conflicts = iota
	WarnOfConflicts
	FailOnConflicts
)

// planLookup makes the plan a left join that writes every left row once, and starts its columns with the left's.
func (p *Plan) planLookup(conflicts Conflicts) (outputs []output) {
	if p.Condition == nil && (p.Pick == match.All || conflicts == WarnOfConflicts) {
		p.Conflicts = conflicts
	}
	if p.Kind = Left; p.Pick == match.All {
		p.Pick = match.First
	}
	for index := range p.Inputs[table.Left].Schema.Fields {
		outputs = append(outputs, p.inputColumn(table.Left, index))
	}
	return outputs
}

// pairByID keys an append by feature id, or by row number where neither side has ids.
func (p *Plan) pairByID() error {
	key, err := p.resolveKey(columns.Pair{columns.ID(), columns.ID()})
	if (key.Columns[table.Left] == columns.RowNumber) != (key.Columns[table.Right] == columns.RowNumber) {
		return p.NoCondition("only one of them has feature ids")
	}
	p.Keys, p.NeedsEqualRows = []Key{key}, key.Columns[table.Left] == columns.RowNumber
	if shared := p.sharedNames(); p.NeedsEqualRows && len(shared) > 0 {
		p.warn(fmt.Sprintf("rows were paired in order, since no key was given; to pair them by %q add --on %s", shared[0], columns.ShellWord(columns.Spell(shared[0]))))
	}
	return err
}

func (p *Plan) planAppend() error {
	var refs []columns.Ref
	for _, list := range p.Lookup.Columns {
		refs = append(refs, list(p.scope(table.Right))...)
	}
	switch {
	case len(refs) == 0:
		return fault.Request("name the columns to append with --columns; %s has %s", p.Inputs[table.Right].Name, columns.List(p.Inputs[table.Right].Schema.Names()))
	case p.Lookup.As != nil && len(p.Lookup.As) != len(refs):
		return fault.Request("--as gives %d names for %d columns: they must pair one to one", len(p.Lookup.As), len(refs))
	}
	outputs := p.planLookup(WarnOfConflicts)
	var skipped error
	for i, ref := range refs {
		added, err := p.appended(ref)
		if errors.Is(err, fault.ErrDuplicatedColumns) {
			return err
		}
		if err != nil {
			p.warn("skipped a column: " + err.Error())
			skipped = err
			continue
		}
		if p.Lookup.As != nil {
			added.field.Name = p.Lookup.As[i]
		}
		outputs = append(outputs, added)
	}
	if len(outputs) == len(p.Inputs[table.Left].Schema.Fields) {
		return fmt.Errorf("no column is left to append: %w", skipped)
	}
	return p.finish(p.withDistance(outputs))
}

func (p *Plan) appended(ref columns.Ref) (output, error) {
	index, err := p.scope(table.Right).FindStored(ref)
	if err != nil {
		return output{}, err
	}
	added := p.inputColumn(table.Right, index)
	added.field.AppendedFrom = p.Inputs[table.Right].Name
	return added, nil
}

func (p *Plan) planUpdate() error {
	// Conflicts are found key by key, so under a condition they would pass unseen.
	if p.Condition != nil && !p.Condition.Ranks && p.Pick == match.All && !p.Guards.AtMostOne[table.Right] {
		return fault.Request("several right rows may meet the condition of an update: choose one with --match first or last, or forbid that with --expect m:1")
	}
	outputs := p.planLookup(FailOnConflicts)
	left, right := p.scope(table.Left), p.scope(table.Right)
	var ignored []string
	updates := 0
	for index, field := range right.Fields {
		if field.Role == table.FeatureID || p.isKey(table.Right, index) {
			continue
		}
		if !left.Has(field.Name) {
			ignored = append(ignored, field.Name)
			continue
		}
		target, err := left.Find(columns.Named(field.Name))
		if err != nil {
			return err
		}
		if p.isKey(table.Left, target) || left.Fields[target].Role == table.FeatureID {
			ignored = append(ignored, field.Name)
			continue
		}
		if err := p.overwrite(&outputs[target], index); err != nil {
			return err
		}
		updates++
	}
	if updates == 0 {
		return &fault.ColumnError{Kind: fault.ErrColumnDoesNotExist, Table: left.Table, Columns: ignored, Message: fmt.Sprintf(
			"nothing to update: %s and %s share no column but their keys; tenon append adds columns", left.Table, right.Table)}
	}
	if len(ignored) > 0 {
		p.warn(fmt.Sprintf("%s has no column to update from %s; tenon append adds columns", left.Table, columns.List(ignored)))
	}
	return p.finish(outputs)
}

func (p *Plan) overwrite(o *output, index int) error {
	from := p.Inputs[table.Right].Schema.Fields[index]
	if o.Cell.From == FromEither {
		return &fault.ColumnError{Kind: fault.ErrDuplicatedColumns, Table: p.Inputs[table.Right].Name, Columns: []string{from.Name},
			Message: fmt.Sprintf("%s has several columns called %q, so it is unclear which to update from", p.Inputs[table.Right].Name, from.Name)}
	}
	if (o.field.Role == table.Geometry) != (from.Role == table.Geometry) {
		return &fault.ColumnError{Kind: fault.ErrWrongColumnType, Columns: []string{o.field.Name, from.Name}, Message: fmt.Sprintf(
			"cannot update %q, which is geometry in only one of %s and %s: first save the other in a feature format, or rename its column",
			o.field.Name, p.Inputs[table.Left].Name, p.Inputs[table.Right].Name)}
	}
	if err := p.sameSystem(o.field, from); err != nil {
		return err
	}
	families := []value.Kind{value.Family(o.field.Type), value.Family(from.Type)}
	if o.field.Typing == table.Typed && from.Typing == table.Typed && families[0] != families[1] && !slices.Contains(families, value.Null) {
		return &fault.ColumnError{Kind: fault.ErrWrongColumnType, Columns: []string{o.field.Name, from.Name}, Message: fmt.Sprintf(
			"cannot update %q, which is %s in %s, with %s from %s: convert one with --type",
			o.field.Name, value.Describe(o.field.Type), p.Inputs[table.Left].Name, value.Describe(from.Type), p.Inputs[table.Right].Name)}
	}
	o.Cell = Cell{From: FromEither, Index: o.Cell.Index, RightIndex: index}
	// A typed column keeps its type, and text is read as that.
	if o.field.Typing != table.Typed || from.Typing == table.Typed || families[0] == value.Null {
		o.field = holdingBoth(o.field, from)
	}
	return nil
}

func (p *Plan) isKey(side table.Side, index int) bool {
	return slices.ContainsFunc(p.Keys, func(k Key) bool { return k.Columns[side] == index })
}
