package eval

import (
	"bytes"
	"context"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/pace"
	"github.com/tenon/tenon/internal/similarity"
	"github.com/tenon/tenon/internal/vector"
)

// rewrite makes the text of each row in which every operand is present.
func (f *frame) rewrite(n *Node, args []Values, write func(b *vector.TextBuilder, row int)) (Values, error) {
	out := Values{form: spans, rows: f.rows, states: union(f.a, args...)}
	b := vector.NewTextBuilder(f.a, f.rows)
	for row := range f.rows {
		if !out.Has(row) {
			b.EndMissing()
			continue
		}
		start := len(b.Data)
		if write(&b, row); len(b.Data)-start > kernel.MaxSpan {
			return Values{}, f.fail(n, row, "the text would be longer than %d MB", (kernel.MaxSpan+1)>>20)
		}
		b.End()
	}
	out.text = b.Text
	return out, nil
}

func recase(change func(rune) rune) routine {
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(change(rune(c)))
	}
	return func(f *frame, n *Node, args []Values) (Values, error) {
		return f.rewrite(n, args, func(b *vector.TextBuilder, row int) {
			cell := args[0].text.At(row)
			out := b.Room(2 * len(cell))
			for at := 0; at < len(cell); {
				if c := cell[at]; c < utf8.RuneSelf {
					out, at = append(out, ascii[c]), at+1
				} else if r, size := utf8.DecodeRune(cell[at:]); size == 1 {
					out, at = append(out, c), at+1
				} else {
					out, at = utf8.AppendRune(out, change(r)), at+size
				}
			}
			b.Data = out
		})
	}
}

func concatenate(f *frame, n *Node, args []Values) (Values, error) {
	return f.rewrite(n, args, func(b *vector.TextBuilder, row int) {
		x, y := args[0].text.At(row), args[1].text.At(row)
		b.Data = append(append(b.Room(len(x)+len(y)), x...), y...)
	})
}

// cut keeps a part of each cell of the first operand, without copying it.
func (f *frame) cut(args []Values, part func(cell []byte, row int) (from, to int)) Values {
	text := args[0].text
	out := Values{form: spans, rows: f.rows, states: union(f.a, args...)}
	out.text = vector.Text{Data: text.Data, Spans: mem.Zeroed[kernel.Span](f.a, f.rows)}
	for row, span := range text.Spans {
		if out.Has(row) {
			from, to := part(text.At(row), row)
			out.text.Spans[row] = kernel.NewSpan(span.Offset()+from, to-from)
		}
	}
	return out
}

func trim(f *frame, _ *Node, args []Values) (Values, error) {
	return f.cut(args, func(cell []byte, _ int) (from, to int) {
		cell = bytes.TrimRightFunc(cell, unicode.IsSpace)
		return len(cell) - len(bytes.TrimLeftFunc(cell, unicode.IsSpace)), len(cell)
	}), nil
}

// substr counts from 1, or back from the end if start is negative. Places outside the text hold nothing.
func substr(f *frame, _ *Node, args []Values) (Values, error) {
	bounded := func(n int64) int { return int(min(max(n, math.MinInt32/2), math.MaxInt32/2)) }
	return f.cut(args, func(cell []byte, row int) (from, to int) {
		start, count := bounded(args[1].ints[row])-1, max(bounded(args[2].ints[row]), 0)
		if start < -1 {
			start += utf8.RuneCount(cell) + 1
		}
		from = skipRunes(cell, start)
		return from, from + skipRunes(cell[from:], count+min(start, 0))
	}), nil
}

// skipRunes returns the length of the first count code points.
func skipRunes(text []byte, count int) (at int) {
	for ; count > 0 && at < len(text); count-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return at
}

// eachRow computes the rows in which every operand is present.
func eachRow[T int64 | float64](f *frame, args []Values, compute func(row int) T) ([]T, []state) {
	out, states := mem.Zeroed[T](f.a, f.rows), union(f.a, args...)
	for row := range out {
		if states == nil || states[row] == present {
			out[row] = compute(row)
		}
	}
	return out, states
}

func (f *frame) eachInt(args []Values, compute func(row int) int64) Values {
	ints, states := eachRow(f, args, compute)
	return intValues(ints, 0, states)
}

func length(f *frame, _ *Node, args []Values) (Values, error) {
	return f.eachInt(args, func(row int) int64 { return int64(utf8.RuneCount(args[0].text.At(row))) }), nil
}

func testPairs(test func(x, y []byte) bool) routine {
	return func(f *frame, _ *Node, args []Values) (Values, error) {
		return f.eachInt(args, func(row int) int64 { return int64(kernel.Bit(test(args[0].text.At(row), args[1].text.At(row)))) }), nil
	}
}

// MaxMeasured is the length in bytes of the longest text that levenshtein and jaro_winkler take.
const MaxMeasured = 16 << 10

func refuseLong(f *frame, n *Node, args []Values) (Values, error) {
	for row, span := range args[0].text.Spans {
		if span.Len() > MaxMeasured {
			return Values{}, f.fail(n, row, "a text of %d bytes is too long to measure; the limit is %d: shorten it with substr", span.Len(), MaxMeasured)
		}
	}
	return args[0], nil
}

// steadier returns the operands of a symmetric function with the left side's first. Pairs come by left row, so it changes least.
func steadier(n *Node, args []Values) (x, y vector.Text) {
	if n.Args[0].Sides == RightOnly {
		return args[1].text, args[0].text
	}
	return args[0].text, args[1].text
}

// measure computes a likeness of two texts.
func measure[T int64 | float64](ctx context.Context, f *frame, n *Node, args []Values, of func(*similarity.Query, []byte) T) ([]T, []state, error) {
	var query similarity.Query
	x, y := steadier(n, args)
	pacer := pace.Pacer{Context: ctx}
	out, states := eachRow(f, args, func(row int) T {
		if !pacer.Spend(similarity.Steps(x.At(row), y.At(row))) {
			return 0
		}
		query.Set(x.At(row))
		return of(&query, y.At(row))
	})
	return out, states, pacer.Err
}

func (c *Compiler) levenshtein(f *frame, n *Node, args []Values) (Values, error) {
	ints, states, err := measure(c.Context, f, n, args, func(q *similarity.Query, text []byte) int64 { return int64(q.Levenshtein(text)) })
	return intValues(ints, 0, states), err
}

func (c *Compiler) jaroWinkler(f *frame, n *Node, args []Values) (Values, error) {
	floats, states, err := measure(c.Context, f, n, args, (*similarity.Query).JaroWinkler)
	return floatValues(floats, states), err
}
