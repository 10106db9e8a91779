// Package xlsx adds Excel workbooks to the formats that tenon reads and writes:
//
//	report, err := tenon.Open("orders.xlsx", tenon.Sheet("March")).
//		Join(tenon.Open("customers.csv"), tenon.On("customer")).
//		WriteFile(ctx, "out.xlsx", tenon.Using(xlsx.Format))
package xlsx

import (
	"bytes"

	"github.com/tenon/tenon/internal/format"
)

// Format is the Office Open XML workbook (ECMA-376). A table is one sheet.
var Format = format.Format{
	HasLayers:  true,
	Name:       "xlsx",
	Extensions: []string{".xlsx"},
	Claims:     claims,
	Open:       open,
	Write:      write,
}

// claims recognises a zip archive by the parts that writers of workbooks put first.
func claims(head []byte) bool {
	has := func(name string) bool { return bytes.Contains(head, []byte(name)) }
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) && (has("[Content_Types].xml") || has("_rels/") || has("docProps/") || has("xl/work"))
}

// What a sheet holds.
const (
	maxRows      = 1 << 20
	maxColumns   = 1 << 14
	maxCellChars = 1<<15 - 1
	// maxDigits is how many digits of a number Excel keeps.
	maxDigits = 15
)

// Dates are days since an epoch, and times of day their fractions.
const (
	dayMillis = 24 * 60 * 60 * 1000
	// unix1900 and unix1904 are the first day of 1970 in each of the two date systems.
	unix1900 = 25569
	unix1904 = 24107
	// falseLeapDay is 29 February 1900, which the 1900 system counts although it never came.
	falseLeapDay = 60
	// endUnixDay is the first day of the year 10000, counted from 1970.
	endUnixDay = 2932897
)
