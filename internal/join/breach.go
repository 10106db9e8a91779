package join

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/fault"
)

// A breach is the error of a failed guard. Each part of a spill may have one,
// and together they name the rows that would have come first in memory.
type breach struct {
	// heading is empty if one offence says it all.
	heading  string
	offences []offence // in order
}

type offence struct {
	order ordinal
	// subject is what several offences may be about, and text the line of the message.
	subject, text string
}

func (b *breach) Error() string {
	if b.heading == "" {
		return b.offences[0].text
	}
	lines := []string{b.heading}
	for _, o := range b.offences {
		lines = append(lines, o.text)
	}
	return strings.Join(lines, "\n  ")
}

func (*breach) Unwrap() error { return fault.ErrExpectation }

// with returns the earlier of two breaches, or the first offences of both if they are of one guard. The other may be nil.
func (b *breach) with(other *breach) *breach {
	if other == nil {
		return b
	}
	if b.heading != other.heading {
		return slices.MinFunc([]*breach{b, other}, func(a, b *breach) int { return byOrder(a.offences[0], b.offences[0]) })
	}
	all := slices.Concat(b.offences, other.offences)
	slices.SortStableFunc(all, byOrder)
	return &breach{b.heading, all[:min(len(all), examples)]}
}

func byOrder(a, b offence) int { return cmp.Compare(a.order, b.order) }
