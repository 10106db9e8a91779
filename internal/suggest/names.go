package suggest

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A name is what a column is called, in lower case and without punctuation.
type name struct {
	column string
	// owner is the table's name in the singular: the customer that customers.csv's id belongs to.
	owner string
}

func nameOf(tableName, column string) name {
	stem, _, _ := strings.Cut(filepath.Base(tableName), ".")
	owner := letters(stem)
	if root, ok := strings.CutSuffix(owner, "ies"); ok {
		owner = root + "y"
	}
	return name{letters(column), strings.TrimSuffix(owner, "s")}
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// rowNumberNames are what programs call the row numbers that they add on saving.
var rowNumberNames = []string{"", "column1", "unnamed0", "index", "indexlevel0", "idx", "row", "rowid", "rownum", "rownumber", "rownames", "n", "x", "no"}

func (n name) numbersRows() bool { return slices.Contains(rowNumberNames, n.column) }

// isLike reports that two names suggest one meaning.
func (n name) isLike(other name) bool {
	return n.column == other.column && !n.numbersRows() || n.refersTo(other) || other.refersTo(n)
}

// refersTo reports that n is other's name with more said, as customer_id is for the id of customers.
func (n name) refersTo(other name) bool {
	const telling = 4 // letters
	isKeyWord := slices.Contains([]string{"id", "key", "code", "no", "number"}, other.column)
	return isKeyWord && len(other.owner) > 2 && strings.Contains(n.column, other.owner) ||
		len(other.column) >= telling && (strings.HasSuffix(n.column, other.column) || strings.HasPrefix(n.column, other.column))
}
