package display

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tenon/tenon/internal/printable"
)

// A Style is how Show lays rows out.
type Style struct {
	// Truncate is the most characters shown of a cell, or 0 for all.
	Truncate int
	Vertical bool
}

const minWidth = 3

// widths ignores the locale, so that output is the same everywhere.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// Show returns rows as Spark's show() prints them.
func Show(head Head, style Style) string {
	names, rows := clip(head.Columns, 0), make([][]string, len(head.Rows))
	for i, row := range head.Rows {
		rows[i] = clip(row, style.Truncate)
	}
	var b strings.Builder
	if style.Vertical {
		writeRecords(&b, names, rows)
	} else {
		writeGrid(&b, names, rows, style)
	}
	switch {
	case style.Vertical && len(rows) == 0:
		b.WriteString("(0 rows)\n")
	case head.More && len(rows) == 1:
		b.WriteString("only showing top 1 row\n")
	case head.More:
		fmt.Fprintf(&b, "only showing top %d rows\n", len(rows))
	}
	return b.String()
}

func clip(cells []string, limit int) []string {
	clipped := make([]string, len(cells))
	for i, cell := range cells {
		runes := []rune(printable.Line(cell))
		switch {
		case limit == 0 || len(runes) <= limit:
			clipped[i] = string(runes)
		case limit <= len("..."):
			clipped[i] = string(runes[:limit])
		default:
			clipped[i] = string(runes[:limit-len("...")]) + "..."
		}
	}
	return clipped
}

func writeGrid(b *strings.Builder, names []string, rows [][]string, style Style) {
	fill := widths.FillLeft
	if style.Truncate == 0 {
		fill = widths.FillRight
	}
	width, rule := make([]int, len(names)), "+"
	for i, name := range names {
		width[i] = max(minWidth, widths.StringWidth(name))
		for _, row := range rows {
			width[i] = max(width[i], widths.StringWidth(row[i]))
		}
		rule += strings.Repeat("-", width[i]) + "+"
	}
	writeRow := func(cells []string) {
		for i, cell := range cells {
			b.WriteString("|" + fill(cell, width[i]))
		}
		b.WriteString("|\n")
	}
	b.WriteString(rule + "\n")
	writeRow(names)
	b.WriteString(rule + "\n")
	for _, row := range rows {
		writeRow(row)
	}
	b.WriteString(rule + "\n")
}

func writeRecords(b *strings.Builder, names []string, rows [][]string) {
	nameWidth, cellWidth := minWidth, minWidth
	for i, name := range names {
		nameWidth = max(nameWidth, widths.StringWidth(name))
		for _, row := range rows {
			cellWidth = max(cellWidth, widths.StringWidth(row[i]))
		}
	}
	for n, row := range rows {
		title := fmt.Sprintf("-RECORD %d", n)
		b.WriteString(title + strings.Repeat("-", max(0, nameWidth+cellWidth+5-len(title))) + "\n")
		for i, cell := range row {
			fmt.Fprintf(b, " %s | %s \n", widths.FillRight(names[i], nameWidth), widths.FillRight(cell, cellWidth))
		}
	}
}
