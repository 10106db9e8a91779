package query

import (
	"maps"
	"slices"

	"github.com/tenon/tenon/internal/condition"
	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// A clause is a step's condition as SQL over a pair. What one side decides is a column of that side.
type clause struct {
	condition.Meaning
	// tests must all hold. rightTests are those of them that only read the right side.
	tests, rightTests []sql.Expr
	// asOf has each side's operand, if a row's closest partner can be found by sorting on them.
	asOf  [2]sql.Expr
	score sql.Expr
	// distance is the value of the column of that name.
	distance sql.Operand
	// terms are the columns that each side gains.
	terms [2]*selection
}

// sample is an eval.Sampler.
func (st *step) sample(which table.Side, wanted table.Column) (cells []string, err error) {
	s := st.sides[which]
	rows, err := st.session.ask(sql.F("SELECT $1 FROM $2 WHERE $1 IS NOT NULL LIMIT $3", s.column(wanted.Index).value, s.rows, sql.Int(eval.SampleSize)))
	for _, r := range rows {
		cells = append(cells, r[0])
	}
	return cells, err
}

// bindCondition translates the condition, and again once it has measured the text that is read as numbers.
func (st *step) bindCondition() error {
	meaning, err := st.Plan.Condition.Meaning(st.sample)
	if err != nil {
		return err
	}
	measured := [2]map[sql.Expr]sql.Digits{{}, {}}
	for settled := false; !settled; {
		var wanted [2][]sql.Expr
		st.clause, err = st.translate(meaning, func(which table.Side, text sql.Expr) sql.Digits {
			digits, known := measured[which][text]
			if !known && !slices.Contains(wanted[which], text) {
				wanted[which] = append(wanted[which], text)
			}
			return digits
		})
		if err != nil {
			return err
		}
		settled = len(wanted[table.Left])+len(wanted[table.Right]) == 0
		for _, s := range st.sides {
			digits, err := s.measure(wanted[s.which])
			if err != nil {
				return err
			}
			maps.Copy(measured[s.which], digits)
		}
	}
	for _, s := range st.sides {
		s.layer(st.clause.terms[s.which], s.rows)
	}
	return nil
}

// measure finds how many digits some texts need as decimals. It leaves out the cells that no decimal could hold.
func (s *side) measure(texts []sql.Expr) (map[sql.Expr]sql.Digits, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	var counts selection
	var most []sql.Expr
	for i, text := range texts {
		whole := counts.add(numbered("whole", i), sql.When(sql.IsNumber(text), sql.F("greatest($1, 0)", sql.WholeDigits(text))))
		scale := counts.add(numbered("scale", i), sql.When(sql.IsNumber(text), sql.F("greatest($1, 0)", sql.ScaleDigits(text))))
		for _, count := range []sql.Expr{whole, scale} {
			most = append(most, sql.F("max(if($1 + $2 <= $3, $4, NULL))", whole, scale, sql.Int(sql.MaxDigits), count))
		}
	}
	found, err := s.session.askOne(sql.F("SELECT $1 FROM (\n$2)", sql.List(most...), counts.from(s.rows)))
	if err != nil {
		return nil, err
	}
	digits := map[sql.Expr]sql.Digits{}
	for i, text := range texts {
		digits[text] = sql.Digits{Whole: int(found.number(2 * i)), Scale: int(found.number(2*i + 1))}
	}
	return digits, nil
}

func (st *step) translate(m condition.Meaning, measure func(table.Side, sql.Expr) sql.Digits) (*clause, error) {
	c := &clause{Meaning: m, terms: [2]*selection{extending(), extending()}}
	var terms eval.Terms
	var stored [2][]sql.Operand
	t := &sql.Translator{Measure: measure, Zone: st.session.Zone}
	t.Column = func(which table.Side, index int) sql.Expr {
		return st.sides[which].column(m.Columns[which][index].Index).stored(ownType)
	}
	t.Place = func(sides eval.Sides) sql.Expr { return st.sides[sides.Side()].located() }
	t.Term = func(which table.Side, index int) sql.Operand {
		for len(stored[which]) <= index {
			name := numbered(st.sides[which].col("term"), len(stored[which]))
			o := t.Translate(terms.Trees(which)[len(stored[which])])
			if o.SQL = c.terms[which].add(name, o.SQL); o.Present != "" {
				o.Present = c.terms[which].add(name+"_present", o.Present)
			}
			stored[which] = append(stored[which], o)
		}
		return stored[which][index]
	}
	sweeps := m.AsOf != nil
	for _, n := range conjuncts(slices.Concat(m.Conditions, []*eval.Node{m.AsOf, m.Tolerance})) {
		test := t.Condition(terms.Split(n))
		if c.tests = append(c.tests, test); n.Sides == eval.RightOnly {
			c.rightTests = append(c.rightTests, test)
		}
		sweeps = sweeps && (n.Sides != eval.Both || n == m.AsOf || n == m.Tolerance)
	}
	if m.Score != nil {
		c.score = t.Translate(terms.Split(m.Score)).SQL
		c.tests = append(c.tests, c.score+" IS NOT NULL")
	}
	if st.Plan.Condition.Distance != nil {
		c.distance = t.Translate(terms.Split(m.Distance))
	}
	if sweeps && (m.AsOf.Args[0].Type.Kind == eval.Double) == (m.AsOf.Args[1].Type.Kind == eval.Double) {
		first := m.AsOf.Args[0].Sides.Side()
		c.asOf[first], c.asOf[first.Other()] = sql.Comparable(t.Translate(terms.Split(m.AsOf.Args[0])), t.Translate(terms.Split(m.AsOf.Args[1])))
	}
	return c, t.Err
}

// conjuncts takes apart each "and", and leaves out nil.
func conjuncts(nodes []*eval.Node) (flat []*eval.Node) {
	for _, n := range nodes {
		switch {
		case n == nil:
		case n.Op == eval.And:
			flat = append(flat, conjuncts(n.Args)...)
		default:
			flat = append(flat, n)
		}
	}
	return flat
}
