package page

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tenon/tenon/internal/printable"
)

// longestCell is the most characters shown of a cell.
const longestCell = 120

// A piece is a stretch of a cell.
type piece struct {
	Text string
	// Unseen says that Text names a character that cannot be seen.
	Unseen bool
	// Differs says that the other cell of a pair has something else here.
	Differs bool
}

func line(text string) string { return printable.Line(strings.ToValidUTF8(text, "\ufffd")) }

// reveal names the characters of a cell that a reader would miss.
func reveal(cell string) []piece {
	return pieces([]rune(cell), func(int) bool { return false })
}

// differences reveals two cells that nearly match, and marks where they do not.
func differences(pair [2]string) [2][]piece {
	cells := [2][]rune{[]rune(pair[0]), []rune(pair[1])}
	same := commonCharacters(cells[0][:min(len(cells[0]), longestCell)], cells[1][:min(len(cells[1]), longestCell)])
	return [2][]piece{
		pieces(cells[0], func(at int) bool { return !same[0][at] }),
		pieces(cells[1], func(at int) bool { return !same[1][at] }),
	}
}

// commonCharacters marks a longest common subsequence.
func commonCharacters(a, b []rune) [2][]bool {
	longest := make([][longestCell + 1]uint8, len(a)+1)
	for i := range a {
		for j := range b {
			if longest[i+1][j+1] = max(longest[i][j+1], longest[i+1][j]); a[i] == b[j] {
				longest[i+1][j+1] = longest[i][j] + 1
			}
		}
	}
	same := [2][]bool{make([]bool, len(a)), make([]bool, len(b))}
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch longest[i][j] {
		case longest[i-1][j]:
			i--
		case longest[i][j-1]:
			j--
		default:
			i, j = i-1, j-1
			same[0][i], same[1][j] = true, true
		}
	}
	return same
}

func pieces(cell []rune, differs func(at int) bool) (all []piece) {
	for at, r := range cell {
		if at == longestCell {
			return append(all, piece{Text: "…"})
		}
		p := piece{Text: string(r), Differs: differs(at)}
		isLoneSpace := r == ' ' && at > 0 && at < len(cell)-1 && cell[at-1] != ' ' && cell[at+1] != ' '
		switch {
		case r == ' ' && (p.Differs || !isLoneSpace):
			p.Text, p.Unseen = "·", true
		case r != ' ' && isUnseen(r), p.Differs && (unicode.IsMark(r) || !norm.NFKC.IsNormalString(p.Text)):
			p.Text, p.Unseen = nameOf(r), true
		}
		if last := len(all) - 1; last >= 0 && !p.Unseen && !all[last].Unseen && all[last].Differs == p.Differs {
			all[last].Text += p.Text
		} else {
			all = append(all, p)
		}
	}
	return all
}

func isUnseen(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) }

func nameOf(r rune) string {
	if name, ok := map[rune]string{'\t': "TAB", '\n': "LF", '\r': "CR", '\u00a0': "NBSP", '\u200b': "ZWSP", '\ufeff': "BOM"}[r]; ok {
		return name
	}
	if isUnseen(r) || unicode.IsMark(r) {
		return fmt.Sprintf("%U", r)
	}
	return fmt.Sprintf("%c %U", r, r)
}
