package eval_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/eval/evaltest"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A join uses the package as the planner does, on two tables in memory.
type join struct {
	*eval.Compiler
	eval.Terms
	tables [2]evaltest.Table
	pool   *mem.Pool
	a      *mem.Arena
}

func newJoin(t testing.TB, left, right evaltest.Table) *join {
	j := &join{tables: [2]evaltest.Table{left, right}, pool: mem.NewPool()}
	t.Cleanup(j.pool.Close)
	j.a = mem.NewArena(j.pool)
	j.Compiler = &eval.Compiler{Tables: [2]table.Description{left.Description, right.Description}}
	return j
}

func randomJoin(t testing.TB, r *rand.Rand) *join {
	return newJoin(t, evaltest.RandomTable(r, "left", r.IntN(9)), evaltest.RandomTable(r, "right", r.IntN(9)))
}

// bind checks an expression, and then binds it.
func (j *join) bind(compile func(string) (*eval.Node, error), text string) (*eval.Node, error) {
	j.Sample = nil
	if _, err := compile(text); err != nil {
		return nil, err
	}
	j.Sample = func(side table.Side, column table.Column) ([]string, error) {
		cells := j.tables[side].Sample(column.Index)
		return cells[:min(len(cells), eval.SampleSize)], nil
	}
	return compile(text)
}

// load prepares each side's terms in batches, stores them and loads them.
func (j *join) load(batchRows int) (rows eval.Rows, err error) {
	for _, side := range table.Sides {
		var stores []vector.Store
		for _, t := range j.Types(side) {
			stores = append(stores, vector.NewStore(j.pool, t))
		}
		size := len(j.tables[side].Cells)
		for from := 0; from < size; from += batchRows {
			terms, err := j.Prepare(j.a, side, j.tables[side].Batch(j.a, j.Columns(side), from, min(from+batchRows, size)))
			if err != nil {
				return rows, err
			}
			for i, term := range terms {
				stores[i].Put(j.a, from, term)
			}
		}
		terms := make([]vector.Vector, len(stores))
		for i, store := range stores {
			if terms[i], err = store.Vector(size); err != nil {
				return rows, err
			}
		}
		rows[side] = j.Load(j.a, side, terms)
	}
	return rows, nil
}

func (j *join) allPairs() (pairs eval.Pairs) {
	for l := range j.tables[table.Left].Cells {
		for r := range j.tables[table.Right].Cells {
			pairs[table.Left], pairs[table.Right] = append(pairs[table.Left], uint32(l)), append(pairs[table.Right], uint32(r))
		}
	}
	return pairs
}

// spelled returns the value of a tree for each pair, as text.
func (j *join) spelled(n *eval.Node, batchRows int) (cells []string, err error) {
	residual := j.Split(n)
	rows, err := j.load(batchRows)
	if err != nil {
		return nil, err
	}
	values, err := eval.Score(j.a, residual, rows, j.allPairs())
	if err != nil {
		return nil, err
	}
	out, err := eval.Export(j.a, n, values, textType)
	if err != nil {
		return nil, err
	}
	text := vector.ToText(j.a, out)
	for row := range text.Len() {
		if cells = append(cells, string(text.At(row))); text.IsMissing(row) {
			cells[row] = "null"
		}
	}
	return cells, nil
}
