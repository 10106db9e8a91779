package json

// A member is one value of an object.
type member struct {
	column     int32
	kind       kinds
	start, end int32
}

// A link is what followed a column's value the last time: the bytes up to the
// next value, and that value's column.
type link struct {
	gap    []byte
	column int32 // or closed
}

const closed = -1

// An objectScanner splits objects into members. Rows nearly always repeat the
// names and spacing of the row before, so one comparison usually steps from a value to the next.
type objectScanner struct {
	columnOf func(name []byte) (int, error)
	links    []link // the first leaves the opening brace, and the others a column each
	members  []member
}

// scan fills s.members from the object at text[at].
func (s *objectScanner) scan(text []byte, at int) (_ int, err error) {
	s.members = s.members[:0]
	for from := 0; ; {
		for from >= len(s.links) {
			s.links = append(s.links, link{})
		}
		l := &s.links[from]
		if end := at + len(l.gap); end > at && end <= len(text) && string(text[at:end]) == string(l.gap) {
			at = end
		} else if at, err = s.learn(l, text, at, from == 0); err != nil {
			return at, err
		}
		if l.column == closed {
			return at, nil
		}
		at = SkipSpace(text, at)
		end, kind, err := scanValue(text, at, 1)
		if err != nil {
			return end, err
		}
		s.members = append(s.members, member{l.column, kind, int32(at), int32(end)})
		at, from = end, int(l.column)+1
	}
}

// learn reads up to the next value, or the object's end, and makes l of that.
func (s *objectScanner) learn(l *link, text []byte, start int, first bool) (int, error) {
	if first && (start >= len(text) || text[start] != '{') {
		return start, expected("an object", text, start)
	}
	at, done, err := nextItem(text, start, '}', first)
	column := closed
	if err == nil && !done {
		var name []byte
		if name, at, err = scanName(text, at); err == nil {
			column, err = s.columnOf(unquote(name))
		}
	}
	if err == nil {
		l.gap, l.column = append(l.gap[:0], text[start:at]...), int32(column)
	}
	return at, err
}
