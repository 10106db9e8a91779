package value

import "time"

// A Notation is how a Spec's cells are spelled, for an engine that reads them in its own way.
type Notation struct {
	// EpochScale is the power of ten that takes a count since 1970 to microseconds, or 0.
	EpochScale int
	// Layout is a strftime format without %F, %T, %R or flags, or is empty.
	Layout string
	// Point, unless it is 0, and Group punctuate numbers.
	Point byte
	Group string
	// Zone is that of the cells that name none.
	Zone *time.Location
}

// Notation returns how cells are spelled.
func (s Spec) Notation() Notation {
	return Notation{s.epochScale, string(s.layout), s.marks.point, s.marks.group, s.zoneOrUTC()}
}

// JSONString returns text in quotes, as JSON output has it.
func JSONString(text string) string { return string(appendQuoted(nil, []byte(text))) }
