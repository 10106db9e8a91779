package eval

import (
	"cmp"
	"time"

	"github.com/tenon/tenon/internal/value"
)

func kindNamed(name string) (kind Kind) {
	for (Type{Kind: kind}).String() != name {
		kind++
	}
	return kind
}

// cast converts n to one of syntax.Types.
func (b *builder) cast(n *Node, name string) *Node {
	from, to := n.Type, Type{Kind: kindNamed(name), origin: typed}
	switch {
	case from.isUnknown():
		if from.Kind == Pending && to.Kind == Timestamp {
			to = from // only the rows can tell whether it has a zone
		}
		return b.missing(to, n)
	case to.Kind == Text && !from.isBytes():
		return b.call("text", to, spell, onValue, n)
	case to.Kind == Text:
		return b.call("text", to, unchanged, never, n)
	case from.Kind == Text:
		return b.castText(n, to)
	case from.Kind == to.Kind:
		return n
	case from.Kind == Boolean && to.Kind == Integer, from.Kind == Date && to.Kind == Timestamp, from.Kind == Integer && to.Kind == Decimal:
		return b.call(name, to, unchanged, never, n)
	case from.IsNumber() && to.Kind == Boolean:
		return b.apply(NotEqual, n, b.scalar(integerType, 0))
	case (from.IsNumber() || from.Days) && to.Kind == Double:
		return b.double(n)
	case from.Days && to.IsNumber():
		return b.cast(b.double(n), name)
	case from.Kind == Double && to.IsNumber():
		return b.cast(b.call("number", Type{Kind: Decimal}, fromFloats, onValue, n), name)
	case from.Kind == Decimal && to.Kind == Integer:
		return b.call("round", integerType, round, onValue, n, b.scalar(integerType, 0))
	case from.Kind == Timestamp && to.Kind == Date:
		zone := b.clockZone()
		return b.call(name, to, eachMoment(zone, func(t value.Moment) (value.Moment, bool) {
			if t.Zoned {
				t, _ = rezone(t, zone)
			}
			return truncate(t, startOf(24*time.Hour), zone), true
		}), onValue, n)
	}
	return b.mistyped([]*Node{n}, "cannot cast %s as %s", describe(n), name)
}

// clockZone returns the zone whose calendar an instant is placed in.
func (b *builder) clockZone() *time.Location { return cmp.Or(b.Options.Zone, time.UTC) }

func (b *builder) castText(n *Node, to Type) *Node {
	r, name := reader{zone: b.Options.Zone, isCast: true}, to.String()
	switch {
	case to.IsNumber() && to.IsExact():
		return b.cast(b.readWith(r, n, Type{Kind: Decimal}), name)
	case !to.isMoment():
		return b.readWith(r, n, to)
	case n.Op == Column && b.Sample == nil:
		return b.cast(b.missing(Type{Kind: Pending}, n), name)
	}
	read := Type{Kind: Timestamp}
	if n.Op == Column || n.Op == Constant {
		read.Zoned = b.holds(b.sample(n)).Zoned
	}
	return b.cast(b.readWith(r, n, read), name)
}

// rezoned returns the instants of zoneless dates or timestamps.
func (b *builder) rezoned(n *Node) *Node {
	zone := b.Options.Zone
	place := func(t value.Moment) (value.Moment, bool) { return t.Instant(zone) }
	if n.Type.Kind == Date { // a day starts even where its midnight is skipped
		place = func(t value.Moment) (value.Moment, bool) { return firstInstant(t, zone), true }
	}
	return b.call("instant", Type{Kind: Timestamp, Zoned: true, lenient: n.Type.lenient}, eachMoment(zone, place), onValue, n)
}
