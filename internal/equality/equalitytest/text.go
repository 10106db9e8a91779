package equalitytest

import (
	"fmt"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/value"
)

// textFor returns untyped text to compare with a column of type t: several
// spellings of its values, values it cannot hold, and a cell that does not read.
func textFor(t arrow.DataType) []cell {
	cells := []cell{{"unreadable", "8x"}}
	switch value.Family(t) {
	case value.Text, value.Binary, value.Null:
		return cellsOf(arrow.BinaryTypes.String)
	case value.Boolean:
		return append(cells, cell{"true", "true"}, cell{"true", "TRUE"}, cell{"false", "False"}, cell{"false", "0"})
	}
	floats := arrow.IsFloating(t.ID())
	if floats {
		cells = append(cells, cell{"NaN", "NaN"}, cell{"-inf", "-inf"}, cell{"0", "-0.0"})
	}
	for _, n := range poolOf(t) {
		if floats && store(t, n) == nil {
			continue // it might round to a value that t does hold
		}
		for _, spelled := range spellings(t, n) {
			cells = append(cells, cell{Value(n.RatString()), spelled})
		}
	}
	return cells
}

func spellings(t arrow.DataType, n *big.Rat) []string {
	switch value.Family(t) {
	case value.Number:
		places, _ := n.FloatPrec()
		return []string{n.FloatString(places), n.FloatString(places + 1), new(big.Rat).Mul(n, powerOfTen(3)).FloatString(places) + "e-3"}
	case value.Time, value.Duration:
		seconds, nanos := split(new(big.Rat).Abs(n))
		sign := map[bool]string{true: "-"}[n.Sign() < 0]
		return []string{fmt.Sprintf("%s%d:%02d:%02d.%09d", sign, seconds/3600, seconds/60%60, seconds%60, nanos)}
	}
	moment := time.Unix(split(n)).UTC()
	switch {
	case value.IsZoned(t):
		return []string{moment.Format(time.RFC3339Nano), moment.In(time.FixedZone("", 19800)).Format("2006-01-02 15:04:05.999999999-0700")}
	case isLegal(arrow.FixedWidthTypes.Date32, n):
		return []string{moment.Format(time.DateOnly), moment.Format(time.DateTime)}
	}
	return []string{moment.Format("2006-01-02T15:04:05.000000000")}
}

func split(n *big.Rat) (seconds, nanos int64) {
	whole, rest := new(big.Int).DivMod(new(big.Rat).Mul(n, powerOfTen(9)).Num(), big.NewInt(1e9), new(big.Int))
	return whole.Int64(), rest.Int64()
}
