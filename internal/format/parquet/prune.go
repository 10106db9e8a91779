package parquet

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/convert"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/vector"
)

// statistics returns what can be trusted of a chunk's statistics. A truncated bound is still a bound.
func (r *reader) statistics(group, leaf int) meta.Statistics {
	stats := r.footer.Groups[group].Chunks[leaf].Chunk.Statistics
	t, orders := r.schema.Leaves[leaf].Type, r.footer.ColumnOrders
	trusted := meta.Statistics{Nulls: stats.Nulls}
	if t.MaxDef == 0 {
		trusted.Nulls.Set(0)
	}
	switch {
	case t.Order == column.Unordered:
	case stats.Min != nil && stats.Max != nil && leaf < len(orders) && orders[leaf].Value != nil:
		trusted.Min, trusted.Max, trusted.MinExact, trusted.MaxExact = stats.Min, stats.Max, stats.MinExact, stats.MaxExact
	case t.Order == column.Signed && (t.Physical == format.Int32 || t.Physical == format.Int64):
		trusted.Min, trusted.Max = stats.SignedMin, stats.SignedMax
	}
	return trusted
}

// useless reports that the request has no use for a group, and how many of its keys are missing.
func (s *scan) useless(group int) (missing int64, useless bool) {
	prune, rows := s.request.Prune, s.footer.Groups[group].Rows
	if prune == nil || rows == 0 {
		return 0, false
	}
	node := s.schema.Columns[prune.Column]
	// The bounds of floats say nothing of NaN.
	if !node.IsLeaf() || arrow.IsFloating(node.Shape.ID()) || node.Shape.ID() == arrow.NULL {
		return 0, false
	}
	a := s.spare.Borrow()
	defer s.spare.Release(a)
	stats := s.statistics(group, node.First)
	values, ok := node.Type.Bounds(a, stats.Min, stats.Max)
	if !ok || !stats.Nulls.Valid || stats.Nulls.V < 0 || stats.Nulls.V > rows {
		return 0, false
	}
	bounds, err := convert.Assemble(a, node, []column.Column{{Entries: 2, Values: values}})
	return stats.Nulls.V, err == nil && prune.Useless(vector.ToArrow(a, bounds, node.Field.Type))
}
