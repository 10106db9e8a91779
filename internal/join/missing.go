package join

import "github.com/tenon/tenon/internal/table"

// AddMissingKeys amends the last scan's report, for a caller that made missing keys equal in order to group them.
func (j *Join) AddMissingKeys(side table.Side, rows int64) {
	if side == table.Left {
		j.report.Left.MissingKeys += rows
	} else {
		j.report.Right.MissingKeys += rows
	}
}
