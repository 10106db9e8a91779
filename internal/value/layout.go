package value

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A layout is a strftime format that has been checked.
type layout string

const directives = "YymbBdejHIMSfpzaA%"

func parseLayout(format string) (layout, error) {
	l := layout(strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M", "%-", "%").Replace(format))
	for i := 0; i < len(l); i++ {
		if l[i] != '%' {
			continue
		}
		if i++; i == len(l) || !strings.Contains(directives, string(l[i])) {
			return "", fmt.Errorf("a %% must be followed by one of %s", strings.Join(strings.Split(directives+"FTR", ""), " "))
		}
	}
	switch {
	case !l.has('Y') && !l.has('y'):
		return "", errors.New("the format needs a year, as in %d/%m/%Y")
	case l.has('M') && !l.has('H') && !l.has('I'):
		return "", errors.New("%M is minutes, and the format has no hour: months are %m")
	case l.has('I') != l.has('p'):
		return "", errors.New("%I and %p go together: hours from 0 to 23 are %H")
	}
	return l, nil
}

func (l layout) has(directive byte) bool {
	return strings.Contains(strings.ReplaceAll(string(l), "%%", ""), "%"+string(directive))
}

func (l layout) isNumberAt(i int) bool {
	return i >= 0 && i+1 < len(l) && l[i] == '%' && strings.IndexByte("YymdejHIMS", l[i+1]) >= 0
}

// parts are what a layout found in a cell.
type parts struct {
	year, month, day, dayOfYear int
	hour, minute, second, nanos int
	offset                      int64
	zoned                       bool
	// width is the least digits in the next number: with no separators, 2024111 could be two dates.
	width int
}

// parse returns the day that cell names and the moment.
func (l layout) parse(cell []byte) (days int64, t Moment, ok bool) {
	c, p := cursor{rest: trim(cell)}, parts{month: 1, day: 1, dayOfYear: 1}
	for i := 0; i < len(l); i++ {
		switch l[i] {
		case '%':
			p.width = 1
			if l.isNumberAt(i-2) || l.isNumberAt(i+2) {
				p.width = 2
			}
			i++
			p.take(&c, l[i])
		case ' ':
			c.skipAll(' ')
		default:
			c.require(c.skip(l[i]))
		}
	}
	days, ok = daysOf(p.year, p.month, p.day)
	days += int64(p.dayOfYear - 1)
	lastDay, _ := daysOf(p.year, 12, 31)
	c.require(ok && p.dayOfYear > 0 && days <= lastDay && p.hour < 24 && p.minute < 60 && p.second < 60)
	seconds := days*secondsPerDay + int64(p.hour*3600+p.minute*60+p.second) - p.offset
	return days, Moment{seconds, int32(p.nanos), p.zoned}, c.done()
}

func (p *parts) take(c *cursor, directive byte) {
	switch directive {
	case 'Y':
		p.year = c.digits(4, 4)
	case 'y':
		p.year = 1969 + (c.digits(2, 2)+31)%100 // as POSIX has it: 69 is 1969 and 68 is 2068
	case 'm':
		p.month = c.digits(p.width, 2)
	case 'b', 'B':
		p.month = 1 + c.name(12, func(i int) string { return time.Month(i + 1).String() })
	case 'a', 'A':
		c.name(7, func(i int) string { return time.Weekday(i).String() })
	case 'd', 'e':
		p.day = c.digits(p.width, 2)
	case 'j':
		p.dayOfYear = c.digits(1, 3)
	case 'z':
		p.offset, p.zoned = c.zone(), true
	case '%':
		c.require(c.skip('%'))
	default:
		p.takeClock(c, directive)
	}
}

func (p *parts) takeClock(c *cursor, directive byte) {
	switch directive {
	case 'H':
		p.hour = c.digits(p.width, 2)
	case 'I':
		hour := c.digits(p.width, 2)
		c.require(hour >= 1 && hour <= 12)
		p.hour += hour % 12
	case 'p':
		if c.skipText("pm") {
			p.hour += 12
		} else {
			c.require(c.skipText("am"))
		}
	case 'M':
		p.minute = c.digits(p.width, 2)
	case 'S':
		p.second = c.digits(p.width, 2)
	case 'f':
		p.nanos = c.nanos()
	}
}

// name takes one of count English names, whole or as its first three letters, and returns which.
func (c *cursor) name(count int, nameOf func(int) string) int {
	for i := range count {
		if name := nameOf(i); c.skipText(name) || c.skipText(name[:3]) {
			return i
		}
	}
	c.failed = true
	return 0
}
