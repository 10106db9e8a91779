package value

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// Read returns v, whose type is from, in the declared type. A typed value is
// read from its text, so the integer 20240304 can be a date:%Y%m%d and the
// double 0.1 is the number 0.1. A cell that does not fit is a *CellError.
func (s Spec) Read(a *mem.Arena, v vector.Vector, from arrow.DataType) (vector.Vector, error) {
	if _, written := TokensOf(a, v); !written && arrow.TypeEqual(from, s.dataType) {
		return v, nil
	}
	if Family(from) == Family(s.dataType) || Family(from) == Date && Family(s.dataType) == Timestamp {
		s.layout, s.marks, s.epochScale = "", marks{}, 0 // these describe text, and the values have none
	}
	read, verdicts := eachDistinct(a, v, func(v vector.Vector) (vector.Vector, []Verdict) {
		out := newColumn(a, s.dataType, v.Len())
		read := s.read(out, Format(a, v, from))
		return read, out.verdicts
	})
	if row := firstFailure(verdicts); row >= 0 {
		return nil, cellError(a, v, from, row, s.explain(verdicts[row]))
	}
	return read, nil
}

func (s Spec) read(out *column, text vector.Text) vector.Vector {
	if s.marks != (marks{}) {
		text = rewrite(out, text, s.marks.appendPlain)
	}
	switch {
	case Family(s.dataType) == Text:
		return text
	case s.dataType.ID() == arrow.FLOAT64:
		return out.floats(readDoubles(out, text, ParseDouble))
	case s.epochScale > 0:
		return out.integers(readEach(out, text, s.readEpoch))
	case s.layout != "":
		return out.integers(readEach(out, text, s.readLaidOut))
	}
	return Cast{To: s.dataType, Zone: s.zoneOrUTC()}.read(out, text)
}

func (s Spec) readEpoch(cell []byte) (int64, Verdict) {
	n, verdict := ParseNumber(cell)
	if verdict != OK {
		return 0, Unfit
	}
	micros, ok := n.Int64(s.epochScale)
	return micros, exactIf(ok)
}

// readLaidOut gives a date the day that is written, whatever time and zone its layout also names.
func (s Spec) readLaidOut(cell []byte) (int64, Verdict) {
	days, t, ok := s.layout.parse(cell)
	if !ok {
		return 0, Unfit
	}
	if to, ok := s.dataType.(*arrow.TimestampType); ok {
		return t.as(to, s.zoneOrUTC())
	}
	return days, OK
}

// marks says how a number is punctuated. The zero value is a point and no groups.
type marks struct {
	point byte
	group string
}

// parseMarks reads an example such as 1,234.5 or 1 234,5 or 1,5. For whole numbers 1,234 is enough.
func parseMarks(example string, whole bool) (marks, error) {
	pattern := `^\d+(?:([.,'’_ ])\d{3})?([.,])\d{1,2}$`
	if whole {
		pattern = `^\d+([.,'’_ ])\d{3}(?:([.,])\d{1,2})?$`
	}
	found := regexp.MustCompile(pattern).FindStringSubmatch(example)
	if found == nil || found[1] == found[2] {
		return marks{}, errors.New("show how numbers are written, as in 1,234.5 or 1.234,5 or 1 234,5 or 1234,5")
	}
	if found[1] == "." || found[2] == "," {
		return marks{',', found[1]}, nil
	}
	return marks{'.', found[1]}, nil
}

// appendPlain drops the group marks and makes the point a full stop. The last
// group must have three digits and those before it two or three (as in India),
// so that a cell in the opposite convention is refused, not misread.
func (m marks) appendPlain(dst, cell []byte) ([]byte, Verdict) {
	c := cursor{rest: trim(cell)}
	if c.sign() {
		dst = append(dst, '-')
	}
	first := c.while(isDigit)
	dst = append(dst, first...)
	last := 3
	for m.skipGroupMark(&c) {
		group := c.while(isDigit)
		c.require(len(first) > 0 && len(first) <= 3 && first[0] != '0' && (last == 2 || last == 3))
		dst, last = append(dst, group...), len(group)
	}
	if c.skip(m.point) {
		dst = append(dst, '.')
	}
	if c.failed || last != 3 || bytes.ContainsAny(c.rest, ".,") {
		return dst, Unfit
	}
	return append(dst, c.rest...), OK
}

func (m marks) skipGroupMark(c *cursor) bool {
	// Programs that group with spaces mostly use ones that do not break.
	return m.group != "" && (c.skipText(m.group) || m.group == " " && (c.skipText("\u00a0") || c.skipText("\u202f")))
}

// skipText takes text, in any case.
func (c *cursor) skipText(text string) bool {
	if len(c.rest) < len(text) || !isOneOf(c.rest[:len(text)], text) {
		return false
	}
	c.rest = c.rest[len(text):]
	return true
}
