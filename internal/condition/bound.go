package condition

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

type bound struct {
	*Compiled
	*plan
	run      *flow.Run
	compiler *eval.Compiler
	sample   leftSample

	// indexed says that some matcher has used the branches.
	indexed atomic.Bool
	noticed sync.Once
	growth  atomic.Int64
	// decimalFits reads both sides.
	decimalFits func() value.Fits
}

func (c *Compiled) bind(run *flow.Run, sources [2]table.Source) (*bound, error) {
	s := &sampler{run: run, sources: sources, columns: c.columns}
	b := &bound{Compiled: c, run: run, compiler: &eval.Compiler{Tables: c.tables, Options: c.options, Sample: s.sample, Context: run.Context}}
	b.decimalFits = sync.OnceValue(func() value.Fits { return b.surveyDistance(sources) })
	g, err := c.request.compile(b.compiler)
	if err != nil {
		return nil, err
	}
	if b.plan, err = newPlan(b.compiler, g, run.Switches.Algorithm); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(b.branches, func(branch *branch) bool {
		x, ok := branch.access.(ranged)
		return ok && x.hasChoice()
	}) {
		err = b.sampleLeft(sources[table.Left])
		b.compiler.ForgetRows()
	}
	return b, err
}

func (b *bound) Columns(side table.Side) []table.Column { return b.compiler.Columns(side) }
func (b *bound) Terms(side table.Side) []arrow.DataType { return b.terms.Types(side) }

func (b *bound) Verbatim(side table.Side, term int) (table.Column, bool) {
	columns := b.Columns(side)
	if at, ok := b.terms.Verbatim(side, term, columns); ok {
		return columns[at], true
	}
	return table.Column{}, false
}

func (b *bound) Warnings() []string {
	warnings := b.compiler.Warnings()
	if b.rank != nil && !b.rank.asOf && isCall(b.rank.score, "jaro_winkler") {
		warnings = append(warnings, "--nearest keeps the least value, and jaro_winkler is least for the least similar text: "+
			"for the most similar, write '1 - jaro_winkler(...)'")
	}
	return warnings
}

func (b *bound) Prepare(a *mem.Arena, side table.Side, batch table.Batch) (p match.Prepared, err error) {
	for _, n := range b.keys {
		values, err := eval.Evaluate(a, n.Args[side], batch)
		if err != nil {
			return p, err
		}
		p.Keys = append(p.Keys, match.Key{Keys: eval.EqualKeys(a, n, values), IsText: eval.KeysAreText(n)})
	}
	if p.Terms, err = b.terms.Prepare(a, side, batch); err == nil && side == table.Right {
		if growth := b.terms.Growth(a, side, p.Terms); growth > b.growth.Load() {
			b.growth.Store(growth)
		}
	}
	return p, err
}

func (b *bound) Growth() int64 { return b.growth.Load() }

// DistanceType has an inferred decimal travel as text, so that a text file gets its exact digits.
func (b *bound) DistanceType() arrow.DataType {
	if b.Distance == nil {
		return nil
	}
	if b.hasInferredDecimals() {
		return b.rank.distance.Field("").Type
	}
	return b.Distance.Type
}

func (b *bound) DistanceFits() value.Fits {
	switch {
	case b.hasInferredDecimals():
		return b.decimalFits()
	case b.Distance.Typing == table.Inferred:
		return value.FitsOfType(b.rank.distance.Field("").Type)
	}
	return value.FitsOfType(b.Distance.Type)
}

func (b *bound) hasInferredDecimals() bool {
	return b.Distance.Typing == table.Inferred && b.rank.distance.Type.Kind == eval.Decimal
}

func (b *bound) Method() string {
	var steps []string
	if b.tests != [2]*eval.Node{} {
		steps = append(steps, "set aside the rows that fail a test of their own")
	}
	if len(b.keys) > 0 {
		steps = append(steps, "hash the condition's equalities")
	}
	var ways []string
	for _, branch := range b.branches {
		ways = append(ways, branch.String())
	}
	switch indexed := b.indexed.Load(); {
	case indexed && len(ways) > 1:
		steps = append(steps, fmt.Sprintf("unite the candidates of %d branches (%s)", len(ways), strings.Join(slices.Compact(ways), "; ")))
	case indexed:
		steps = append(steps, "find candidates by "+ways[0])
	case b.whole != nil || b.rank != nil:
		steps = append(steps, "try each left row with every right row that "+b.remaining())
	}
	if b.indexed.Load() && b.rest != nil {
		steps = append(steps, "test the rest of the condition on them")
	}
	if b.rank != nil {
		steps = append(steps, "keep the best by the ranking")
	}
	sentence := strings.Join(steps, ", then ") + "."
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

func (b *bound) remaining() string {
	if len(b.branches) > 0 {
		return "has its key, since those are few"
	}
	return "no key rules out"
}

func (b *branch) String() string {
	switch {
	case len(b.rivals) > 0:
		ways := []string{(&branch{keys: b.keys, access: b.access}).String()}
		for _, rival := range b.rivals {
			if rival.String() != b.access.String() {
				ways = append(ways, rival.String())
			}
		}
		return strings.Join(ways, " or ") + ", whichever leaves fewer"
	case b.access != nil && len(b.keys) > 0:
		return "a hash index and " + b.access.String()
	case b.access != nil:
		return b.access.String()
	case len(b.keys) > 0:
		return "a hash index"
	}
	return "a loop over the rows that pass a test"
}
