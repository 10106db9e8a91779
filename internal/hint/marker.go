package hint

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/report"
)

var markers = []string{"na", "n/a", "#n/a", "null", `\n`, "none", "nan", "nat", "nil", "-", "?", ".", "unknown", "missing", "-99", "-999", "-9999"}

// isMarker reports that a cell is a usual way to write a missing value.
func isMarker(cell []byte) bool {
	return slices.ContainsFunc(markers, func(marker string) bool { return len(marker) == len(cell) && bytes.EqualFold(cell, []byte(marker)) })
}

func nullFlag(marker string) string { return "--null " + columns.ShellWord(marker) }

// nullMarkers finds the markers among the keys that repeat on both sides, which come worst first.
func nullMarkers(duplicates []report.Duplicate) (hints []report.Hint) {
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
		h := report.Hint{Kind: "null_marker", Rows: rows[marker], Examples: [][2]string{{marker, marker}}, Flag: nullFlag(marker)}
		h.Message = fmt.Sprintf(`"%s" looks like a missing value, and matched itself to make %s: add %s`, marker, report.Rows(pairs[marker]), h.Flag)
		hints = append(hints, h)
	}
	return hints
}

// isCodeLike reports that a marker is outdone by a key of its own look, as Namibia's NA is by US.
func isCodeLike(marker, worst string) bool {
	isCapitals := func(text string) bool { return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" }
	return marker != worst && len(marker) == len(worst) && isCapitals(marker) && isCapitals(worst)
}
