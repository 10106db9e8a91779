package condition

import (
	"bytes"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

// affixLimits reads a condition that says how one side's text starts or ends.
func affixLimits(n *eval.Node) (limits []limit) {
	if n.Op == eval.Equal {
		return slices.Concat(substrLimits(n.Args[0], n.Args[1]), substrLimits(n.Args[1], n.Args[0]))
	}
	switch {
	case isCall(n, "starts_with"):
		return prefixLimits(n.Args[0], n.Args[1])
	case isCall(n, "ends_with"):
		return prefixLimits(eval.Reversed(n.Args[0]), eval.Reversed(n.Args[1]))
	case isCall(n, "like"):
		text, pattern := n.Args[0], n.Args[1]
		if !hasWildEnd(pattern, 0) {
			limits = prefixLimits(text, eval.FixedStart(n))
		}
		if !hasWildEnd(pattern, 1) {
			limits = append(limits, prefixLimits(eval.Reversed(text), eval.Reversed(eval.FixedEnd(n)))...)
		}
	}
	return limits
}

// substrLimits reads an equality of affix with the start or the end of another text.
func substrLimits(part, affix *eval.Node) []limit {
	is := func(n *eval.Node, value float64) bool { return isKnown(n) && n.Value.Float(0) == value }
	switch {
	case !isCall(part, "substr") || affix.Type.Kind != eval.Text:
	case is(part.Args[1], 1):
		return prefixLimits(part.Args[0], affix)
	case is(part.Args[2], math.MaxInt32):
		return prefixLimits(eval.Reversed(part.Args[0]), eval.Reversed(affix))
	}
	return nil
}

// hasWildEnd reports that every pattern is joined to a wildcard at its start (0) or its end (1).
func hasWildEnd(pattern *eval.Node, end int) bool {
	for isCall(pattern, "||") {
		pattern = pattern.Args[end]
	}
	if !isKnown(pattern) {
		return false
	}
	text := pattern.Value.Text().At(0)
	return len(text) > 0 && bytes.ContainsAny(text[end*(len(text)-1):][:1], eval.Wildcards)
}

// prefixLimits knows that a text sorts between its prefix and that prefix's ceiling.
func prefixLimits(whole, start *eval.Node) []limit {
	if whole.Sides^start.Sides != eval.Both || whole.Sides == eval.Both || start.Sides == eval.Both {
		return nil
	}
	text, prefix, ceiling := []summand{{node: whole}}, []summand{{node: start}}, []summand{{node: eval.Ceiling(start)}}
	if whole.Sides == eval.LeftOnly {
		return []limit{{left: text, right: prefix, high: true}, {left: text, right: ceiling, strict: true, open: true}}
	}
	return []limit{{left: prefix, right: text}, {left: ceiling, right: text, high: true, strict: true, open: true}}
}
