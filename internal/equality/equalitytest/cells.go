package equalitytest

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/value"
)

// A cell is a value of some type.
type cell struct {
	means Value
	// stored is the bytes of a string or a fixed-width value, or the JSON of a boolean or a nested one.
	stored string
}

var pairType arrow.DataType = arrow.StructOf(
	arrow.Field{Name: "a", Type: arrow.BinaryTypes.String, Nullable: true},
	arrow.Field{Name: "b", Type: arrow.BinaryTypes.String, Nullable: true},
)

var (
	words = []string{"", "42", "042", "42.0", "0E0", "0E8", "abc", "ABC", " abc", "é", "a\x00b", "longer than a view's twelve bytes"}
	// numbers lie at the edges of the types, and on both sides of them.
	numbers = strings.Fields(`0 1 -1 2 2.5 -2.5 0.1 0.25 0.0001 100 127 128 -128 -129 255 256 2048 2049 32767 32768 65504 65535 65536
		0.000000059604644775390625 0.100000001490116119384765625 0.1000000000000000055511151231257827021181583404541015625
		9999900 9999999.99 16777216 16777217 2147483647 2147483648 -2147483648 4294967295 4294967296
		99999999999999.9999 9007199254740992 9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808
		-9223372036854775809 18446744073709551615 18446744073709551616 1e22 -1e37 1e38 1e74 1e300
		170141183460469231731687303715884105728 340282366920938463463374607431768211457`)
	// seconds are times of day and durations, and count from 1970 for dates and timestamps.
	seconds = strings.Fields(`0 1 -1 0.001 -0.001 0.000001 0.000000001 -0.000000001 1.5 3600 86399.999 86400 -86400 90600
		951782400 1709510400 1709510400.25 9223372036.854775807 -9223372036.854775808 9223372037 253402214400 -62135596800`)
)

// cellsOf returns the values of t that its columns are drawn from.
func cellsOf(t arrow.DataType) (cells []cell) {
	switch value.Family(t) {
	case value.Null:
		return nil
	case value.Boolean:
		return []cell{{"true", "true"}, {"false", "false"}}
	case value.Text, value.Binary:
		for _, word := range words {
			if t.ID() != arrow.FIXED_SIZE_BINARY || len(word) == t.(*arrow.FixedSizeBinaryType).ByteWidth {
				cells = append(cells, cell{Value("text " + word), word})
			}
		}
		return cells
	case value.Nested:
		if t == pairType {
			return []cell{
				{"none", `{}`}, {"a", `{"a":"x"}`}, {"b", `{"b":"x"}`}, {"word", `{"a":"null"}`},
				{"both", `{"a":"x","b":"y"}`}, {"quotes", `{"a":"x\",\"b\":\"y"}`},
			}
		}
		return []cell{{"none", `[]`}, {"hole", `[null]`}, {"zero", `[0]`}, {"zero", `[-0.0]`}, {"1 2", `[1,2]`}, {"12", `[12]`}}
	}
	for _, n := range poolOf(t) {
		if stored := store(t, n); stored != nil {
			cells = append(cells, cell{Value(n.RatString()), littleEndian(t, stored)})
		}
	}
	if arrow.IsFloating(t.ID()) {
		cells = append(cells, oddFloats(t)...)
	}
	return cells
}

func poolOf(t arrow.DataType) (pool []*big.Rat) {
	source := seconds
	if value.Family(t) == value.Number {
		source = numbers
	}
	for _, spelled := range source {
		n, _ := new(big.Rat).SetString(spelled)
		pool = append(pool, n)
	}
	return pool
}

func bitWidth(t arrow.DataType) int { return t.(arrow.FixedWidthDataType).BitWidth() }

// store returns the integer that stands for n in t, or nil if t cannot hold n.
func store(t arrow.DataType, n *big.Rat) *big.Int {
	if arrow.IsFloating(t.ID()) {
		return floatBits(t, n)
	}
	most := new(big.Int).Lsh(big.NewInt(1), uint(bitWidth(t)-1))
	least, scaled := new(big.Int).Neg(most), new(big.Rat).Set(n)
	switch decimal, isDecimal := t.(arrow.DecimalType); {
	case isDecimal:
		scaled.Mul(n, powerOfTen(decimal.GetScale()))
		most = powerOfTen(decimal.GetPrecision()).Num()
		least.Sub(big.NewInt(1), most)
	case arrow.IsUnsignedInteger(t.ID()):
		least, most = new(big.Int), most.Lsh(most, 1)
	case value.Family(t) != value.Number:
		scaled.Mul(n, big.NewRat(1e9, int64(value.Tick(t))))
	}
	if !scaled.IsInt() || scaled.Num().Cmp(least) < 0 || scaled.Num().Cmp(most) >= 0 || !isLegal(t, n) {
		return nil
	}
	return scaled.Num()
}

// isLegal applies Arrow's rules that a date is whole days and a time is within one.
func isLegal(t arrow.DataType, seconds *big.Rat) bool {
	days := new(big.Rat).Quo(seconds, big.NewRat(86400, 1))
	switch value.Family(t) {
	case value.Date:
		return days.IsInt()
	case value.Time:
		return days.Sign() >= 0 && days.Cmp(big.NewRat(1, 1)) < 0
	}
	return true
}

func powerOfTen(exponent int32) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent < 0 {
		return power.Inv(power)
	}
	return power
}

var halves = map[string]int64{
	"0": 0, "1": 0x3c00, "-1": 0xbc00, "2": 0x4000, "5/2": 0x4100, "-5/2": 0xc100, "1/4": 0x3400,
	"2048": 0x6800, "65504": 0x7bff, "1/16777216": 1,
}

func floatBits(t arrow.DataType, n *big.Rat) *big.Int {
	if f, exact := n.Float64(); exact && t.ID() == arrow.FLOAT64 {
		return new(big.Int).SetUint64(math.Float64bits(f))
	}
	if f, exact := n.Float32(); exact && t.ID() == arrow.FLOAT32 {
		return big.NewInt(int64(math.Float32bits(f)))
	}
	if half, ok := halves[n.RatString()]; ok && t.ID() == arrow.FLOAT16 {
		return big.NewInt(half)
	}
	return nil
}

// oddFloats returns -0.0, the infinities and two different NaNs.
func oddFloats(t arrow.DataType) []cell {
	sign := uint64(1) << (bitWidth(t) - 1)
	infinity := map[int]uint64{16: 0x7c00, 32: 0x7f80_0000, 64: 0x7ff << 52}[bitWidth(t)]
	of := func(means Value, bits uint64) cell { return cell{means, littleEndian(t, new(big.Int).SetUint64(bits))} }
	return []cell{of("0", sign), of("inf", infinity), of("-inf", sign|infinity), of("NaN", sign-1), of("NaN", sign|(sign-2))}
}

func littleEndian(t arrow.DataType, n *big.Int) string {
	wrapped := new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(bitWidth(t))))
	stored := wrapped.FillBytes(make([]byte, bitWidth(t)/8))
	slices.Reverse(stored)
	return string(stored)
}

// build returns an array of the picked cells. A negative pick is missing.
func build(t arrow.DataType, cells []cell, picks []int) arrow.Array {
	if _, fixed := t.(arrow.FixedWidthDataType); fixed && t.ID() != arrow.BOOL {
		return buildFixed(t, cells, picks)
	}
	b := array.NewBuilder(memory.DefaultAllocator, t)
	for _, i := range picks {
		switch text, isText := b.(interface{ AppendString(string) }); {
		case i < 0:
			b.AppendNull()
		case isText:
			text.AppendString(cells[i].stored)
		default:
			if err := json.Unmarshal([]byte("["+cells[i].stored+"]"), b); err != nil {
				panic(err)
			}
		}
	}
	return b.NewArray()
}

func buildFixed(t arrow.DataType, cells []cell, picks []int) arrow.Array {
	var values []byte
	validity := make([]byte, len(picks)/8+1)
	for row, i := range picks {
		bitutil.SetBitTo(validity, row, i >= 0)
		if i >= 0 {
			values = append(values, cells[i].stored...)
		} else {
			values = append(values, strings.Repeat("\x95", bitWidth(t)/8)...) // what lies under a null must not matter
		}
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(validity), memory.NewBufferBytes(values)}
	nulls := len(picks) - bitutil.CountSetBits(validity, 0, len(picks))
	return array.MakeFromData(array.NewData(t, len(picks), buffers, nil, nulls, 0))
}
