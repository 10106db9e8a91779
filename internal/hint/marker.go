package hint

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/report"
)

// Markers are the usual ways to write a missing value.
var Markers = []string{"NA", "N/A", "#N/A", "NULL", `\N`, "None", "NaN", "NaT", "nil", "-", "?", ".", "Unknown", "Missing", "-99", "-999", "-9999"}

// isMarker reports that a cell is a usual way to write a missing value.
func isMarker(cell []byte) bool {
	return slices.ContainsFunc(Markers, func(marker string) bool { return len(marker) == len(cell) && bytes.EqualFold(cell, []byte(marker)) })
}

// nullFlag also names the usual spelling of a marker whose case was folded, since --null sees cells as they came.
func nullFlag(marker string, applied equality.Normalization) string {
	flag := "--null " + columns.ShellWord(marker)
	for _, usual := range Markers {
		if applied&equality.Case != 0 && usual != marker && strings.EqualFold(usual, marker) {
			flag += " --null " + columns.ShellWord(usual)
		}
	}
	return flag
}

// nullMarkers finds the markers among the keys that repeat on both sides, which come worst first.
func nullMarkers(duplicates []report.Duplicate, applied equality.Normalization) (hints []report.Hint) {
	rows, pairs := map[string]int64{}, map[string]int64{}
	var found []string
	for _, d := range duplicates {
		at := slices.IndexFunc(d.Key, func(cell string) bool { return isMarker([]byte(cell)) })
		if at < 0 || isCodeLike(d.Key[at], duplicates[0].Key[at]) {
			continue
		}
		marker := d.Key[at]
		if rows[marker] == 0 {
			found = append(found, marker)
		}
		rows[marker], pairs[marker] = rows[marker]+d.Left, pairs[marker]+d.Pairs()
	}
	for _, marker := range found {
		h := report.Hint{Kind: "null_marker", Rows: rows[marker], Examples: [][2]string{{marker, marker}}, Flag: nullFlag(marker, applied)}
		h.Message = fmt.Sprintf(`"%s" looks like a missing value, and matched itself to make %s: add %s`, marker, report.Rows(pairs[marker]), h.Flag)
		hints = append(hints, h)
	}
	return hints
}

// isCodeLike reports that a marker is outdone by a key of its own look, as Namibia's NA is by US.
func isCodeLike(marker, worst string) bool {
	isTwoLetters := func(text string) bool { return len(text) == 2 && strings.TrimFunc(text, unicode.IsLetter) == "" }
	return marker != worst && isTwoLetters(marker) && isTwoLetters(worst)
}
