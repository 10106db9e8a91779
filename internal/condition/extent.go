package condition

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

const (
	// safeInteger is below the greatest int64 by more than an extent's rounding.
	safeInteger = 0x1p63 * (1 - 0x1p-30)
	// safeDouble bounds the digits, read as a whole number, that a double always gives back.
	safeDouble = 1e15
)

func extentsOf(terms []eval.Values) []eval.Extent {
	extents := make([]eval.Extent, len(terms))
	for i := range terms {
		extents[i] = terms[i].Extent()
	}
	return extents
}

func extentOf(n *eval.Node, terms [2][]eval.Extent) eval.Extent {
	return n.Extent(func(term *eval.Node) eval.Extent { return terms[term.Side][term.Index] })
}

// mayBeEndless knows that a table with an inferred column can be read to its end, since a survey does that.
func mayBeEndless(t table.Description) bool {
	return t.Bytes == table.UnknownSize && !slices.ContainsFunc(t.Schema.Fields, func(f table.Field) bool { return f.Typing == table.Inferred })
}

// surveyDistance reads both sides for the types that hold every decimal distance they can have.
func (b *bound) surveyDistance(sources [2]table.Source) (fits value.Fits) {
	defer b.compiler.ForgetRows()
	var terms [2][]eval.Extent
	for _, side := range table.Sides {
		terms[side] = make([]eval.Extent, len(b.Terms(side)))
		if len(terms[side]) == 0 {
			continue
		}
		if mayBeEndless(b.tables[side]) {
			return 0
		}
		err := peek(b.run, sources[side], b.Columns(side), func(a *mem.Arena, batch table.Batch) (bool, error) {
			vectors, err := b.terms.Prepare(a, side, batch)
			if err != nil {
				return false, err
			}
			for i, e := range extentsOf(b.terms.Load(a, side, vectors)) {
				terms[side][i] = terms[side][i].With(e)
			}
			return false, nil
		})
		if err != nil {
			return 0 // Text holds anything, and the join reports the error when it reads that row.
		}
	}
	e := extentOf(b.rank.distance, terms)
	if e.Scale == 0 && e.Size < safeInteger {
		fits = value.FitsOfType(arrow.PrimitiveTypes.Int64)
	}
	if e.Size*math.Pow10(e.Scale) < safeDouble {
		fits |= value.FitsOfType(arrow.PrimitiveTypes.Float64)
	}
	return fits
}
