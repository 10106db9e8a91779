// Package geoparquet adds geometry to a columnar format. It reads GeoParquet's
// metadata, Parquet's own geometry types and GeoArrow's, and never looks at a cell.
package geoparquet

import (
	"context"
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// Over returns plain with geometry and feature ids. Text becomes geometry only if it has a coordinate system.
func Over(plain format.Format) format.Format {
	f := plain
	f.HasGeometry = true
	f.Open = func(ctx context.Context, file *input.File, options format.ReadOptions) (format.Reader, error) {
		reader, err := plain.Open(ctx, file, options)
		if err != nil {
			return nil, err
		}
		described := reader.Describe()
		if described.Schema, err = recognize(described.Schema, file.Name); err != nil {
			return nil, input.Describe(file.Name, err)
		}
		return features.Redescribed{Reader: reader, Description: described}, nil
	}
	f.Write = func(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
		fields := source.Describe().Schema.Fields
		if column := geo.Primary(fields); column >= 0 && geo.SpaceOf(fields[column]).CRS.IsKnown() {
			source = features.WithWKB(source)
		}
		described := source.Describe()
		described.Schema = annotate(described.Schema)
		return plain.Write(run, out, annotated{source, described}, options)
	}
	return f
}

// Named returns Parquet under the name geoparquet, which also makes geometry of a column of WKT called that.
func Named(parquet format.Format) format.Format {
	f := Over(parquet)
	write := f.Write
	f.Name, f.Extensions, f.Claims = "geoparquet", []string{".geoparquet"}, nil
	f.Write = func(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
		return write(run, out, features.WithWKB(source), options)
	}
	return f
}

type annotated struct {
	table.Source
	described table.Description
}

func (a annotated) Describe() table.Description { return a.described }

func (a annotated) SettleNested(run *flow.Run, fields []table.Field) error {
	return table.SettleNested(run, a.Source, fields)
}
