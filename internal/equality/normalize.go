package equality

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Normalization is a set of differences between text keys to overlook.
type Normalization uint8

const (
	// Trim drops white space, visible or not, from both ends.
	Trim Normalization = 1 << iota
	// Case folds case, so STRASSE is Straße.
	Case
	// Unicode applies NFKC.
	Unicode
	// Zeros drops leading zeros, but not a last character.
	Zeros
)

var normalizationNames = []string{"trim", "case", "unicode", "zeros"}

// ParseNormalization reads the names that --normalize takes. Its errors are fault.ErrRequest.
func ParseNormalization(names []string) (Normalization, error) {
	var n Normalization
	for _, name := range names {
		bit := slices.Index(normalizationNames, strings.ToLower(strings.TrimSpace(name)))
		if bit < 0 {
			return 0, fault.Request("--normalize has no %q: choose from %s", name, strings.Join(normalizationNames, ", "))
		}
		n |= 1 << bit
	}
	return n, nil
}

// String returns n as --normalize takes it.
func (n Normalization) String() string {
	var names []string
	for bit, name := range normalizationNames {
		if n&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// Apply returns text with the differences in n removed.
func (n Normalization) Apply(a *mem.Arena, text vector.Text) vector.Text {
	return normalizer{steps: n}.text(a, text)
}

type normalizer struct {
	steps Normalization
	// emptyIsMissing keeps the blank cells of a CSV file from matching each other once trimmed.
	emptyIsMissing bool
}

func (n normalizer) vector(a *mem.Arena, v vector.Vector) vector.Vector {
	if n.steps == 0 {
		return v
	}
	if taken, ok := v.(vector.Taken); ok && taken.From.Len() < taken.Len() {
		return vector.Taken{From: n.vector(a, taken.From), Selection: taken.Selection}
	}
	return n.text(a, vector.ToText(a, v))
}

// text respells before it cuts, since NFKC makes spaces and zeros of their wide forms.
func (n normalizer) text(a *mem.Arena, text vector.Text) vector.Text {
	if n.steps&(Case|Unicode) != 0 {
		text = n.respell(a, text)
	}
	if n.steps&(Trim|Zeros) != 0 {
		text = n.cut(a, text)
	}
	return text
}

// cut only moves the ends of spans.
func (n normalizer) cut(a *mem.Arena, text vector.Text) vector.Text {
	spans := mem.Make[kernel.Span](a, text.Len())
	for row, span := range text.Spans {
		cell, end := span.In(text.Data), span.Offset()+span.Len()
		if n.steps&Trim != 0 && len(cell) > 0 && (!isInk(cell[0]) || !isInk(cell[len(cell)-1])) {
			cell = bytes.TrimRightFunc(cell, isBlank)
			end = span.Offset() + len(cell)
			cell = bytes.TrimLeftFunc(cell, isBlank)
		}
		for n.steps&Zeros != 0 && len(cell) > 1 && cell[0] == '0' {
			cell = cell[1:]
		}
		spans[row] = kernel.NewSpan(end-len(cell), len(cell))
		if span == kernel.Missing || len(cell) == 0 && n.emptyIsMissing {
			spans[row] = kernel.Missing
		}
	}
	return vector.Text{Data: text.Data, Spans: spans}
}

func isInk(c byte) bool { return c > ' ' && c < utf8.RuneSelf }

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func (n normalizer) respell(a *mem.Arena, text vector.Text) vector.Text {
	b := vector.NewTextBuilder(a, text.Len())
	general := respeller{steps: n.steps}
	for row := range text.Len() {
		if text.IsMissing(row) {
			b.EndMissing()
			continue
		}
		cell := text.At(row)
		if data, ok := appendASCII(b.Room(len(cell)), cell, n.steps&Case != 0); ok {
			b.Data = data
			b.End()
		} else {
			b.Add(general.respell(cell))
		}
	}
	return b.Text
}

// appendASCII appends cell, in lower case if fold is set, and reports whether it was all ASCII.
func appendASCII(dst, cell []byte, fold bool) ([]byte, bool) {
	var seen byte
	copied := dst[len(dst):][:len(cell)]
	for i, c := range cell {
		seen |= c
		if fold && c-'A' < 26 {
			c += 'a' - 'A'
		}
		copied[i] = c
	}
	return dst[:len(dst)+len(cell)], seen < utf8.RuneSelf
}

// A respeller reuses its buffers from cell to cell.
type respeller struct {
	steps            Normalization
	fold             transform.Transformer
	composed, folded []byte
}

// respell composes on both sides of folding, since each can undo the other.
func (r *respeller) respell(cell []byte) []byte {
	cell = r.compose(cell)
	if r.steps&Case == 0 {
		return cell
	}
	if r.fold == nil {
		r.fold = cases.Fold()
	}
	r.folded, _, _ = transform.Append(r.fold, r.folded[:0], cell) // folding copies what it cannot read, and never fails
	return r.compose(r.folded)
}

func (r *respeller) compose(cell []byte) []byte {
	if r.steps&Unicode == 0 || norm.NFKC.QuickSpan(cell) == len(cell) {
		return cell
	}
	r.composed = norm.NFKC.Append(r.composed[:0], cell...)
	return r.composed
}
