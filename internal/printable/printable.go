// Package printable makes users' text safe to show on a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line writes control characters, line ends and direction overrides as Go escapes, so that they are shown and not obeyed.
func Line(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Lines is Line for a message that has line ends of its own.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}
