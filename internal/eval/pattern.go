package eval

import (
	"bytes"
	"context"
	"regexp"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/pace"
)

func (b *builder) like(args []*Node) *Node {
	var escape []byte
	if len(args) == 3 {
		if n := args[2]; n.Op == Constant && n.Type.Kind == Text {
			escape = n.Value.text.At(0)
		}
		if utf8.RuneCount(escape) != 1 {
			b.place = args[2].place
			return b.fail("escape takes one character in 'single quotes'")
		}
	}
	ctx := b.Context
	return onText(Boolean, func(f *frame, _ *Node, args []Values) (Values, error) {
		pacer := pace.Pacer{Context: ctx}
		out := f.eachInt(args, func(row int) int64 {
			return int64(kernel.Bit(isLike(&pacer, args[0].text.At(row), args[1].text.At(row), escape)))
		})
		return out, pacer.Err
	})(b, "like", args)
}

func startsEscaped(pattern, escape []byte) bool {
	return len(escape) > 0 && len(pattern) > len(escape) && bytes.HasPrefix(pattern, escape)
}

// isLike only ever goes back to the last %, since what came before it has matched as early as it can.
func isLike(pacer *pace.Pacer, text, pattern, escape []byte) bool {
	var retryText, retryPattern []byte
	for canRetry := false; ; {
		escaped := startsEscaped(pattern, escape)
		if escaped {
			pattern = pattern[len(escape):]
		}
		switch {
		case len(pattern) > 0 && pattern[0] == '%' && !escaped:
			if pattern = pattern[1:]; len(pattern) == 0 {
				return true
			}
			retryText, retryPattern, canRetry = text, pattern, true
		case len(text) == 0:
			return len(pattern) == 0
		case len(pattern) > 0 && pattern[0] == '_' && !escaped:
			text, pattern = text[skipRunes(text, 1):], pattern[1:]
		case len(pattern) > 0 && pattern[0] == text[0]:
			text, pattern = text[1:], pattern[1:]
		case canRetry && pacer.Spend(1+len(retryText)-len(text)):
			retryText = retryText[skipRunes(retryText, 1):]
			text, pattern = retryText, retryPattern
		default:
			return false
		}
	}
}

// patterns keeps compiled regular expressions, since those of a column come round again for every left row.
type patterns struct {
	ctx      context.Context
	compiled sync.Map
	count    atomic.Int64
}

const mostPatterns = 1 << 14

func (p *patterns) compile(source []byte) (*regexp.Regexp, error) {
	if known, ok := p.compiled.Load(mem.Borrow(source)); ok {
		return known.(*regexp.Regexp), nil
	}
	pattern, err := regexp.Compile(string(source))
	if err == nil && p.count.Add(1) <= mostPatterns {
		p.compiled.Store(string(source), pattern)
	}
	return pattern, err
}

func (b *builder) regexpMatches(name string, args []*Node) *Node {
	known, text, pattern, how := &patterns{ctx: b.Context}, b.text(name, args[0]), b.text(name, args[1]), onValue
	if pattern.Op == Constant {
		if _, err := known.compile(pattern.Value.text.At(0)); err != nil {
			b.place = pattern.place
			return b.fail("%v", err)
		}
		how = never
	}
	return b.call(name, booleanType, known.match, how, text, pattern)
}

func (p *patterns) match(f *frame, n *Node, args []Values) (Values, error) {
	out := intValues(mem.Zeroed[int64](f.a, f.rows), 0, union(f.a, args...))
	var pattern *regexp.Regexp
	pacer := pace.Pacer{Context: p.ctx}
	for row := range out.ints {
		if !out.Has(row) {
			continue
		}
		if !pacer.Spend((1 + len(args[0].text.At(row))) * len(args[1].text.At(row))) {
			return Values{}, pacer.Err
		}
		if source := args[1].text.At(row); pattern == nil || pattern.String() != string(source) {
			var err error
			if pattern, err = p.compile(source); err != nil {
				return Values{}, f.fail(n, row, "%v", err)
			}
		}
		out.ints[row] = int64(kernel.Bit(pattern.Match(args[0].text.At(row))))
	}
	return out, nil
}
