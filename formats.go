package tenon

import (
	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/csv"
	"github.com/tenon/tenon/internal/format/geojson"
	"github.com/tenon/tenon/internal/format/geoparquet"
	"github.com/tenon/tenon/internal/format/ipc"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/format/parquet"
	"github.com/tenon/tenon/internal/format/shapefile"
)

// A Format is a kind of file. Those with large dependencies are in packages of their own, to be passed to [Using].
type Format = format.Format

func builtInFormats() catalog.Catalog {
	return catalog.Catalog{
		csv.CSV,
		csv.TSV,
		json.Lines,
		json.Array,
		geoparquet.Over(parquet.Format),
		geoparquet.Over(ipc.File),
		geoparquet.Over(ipc.Stream),
		geoparquet.Named(parquet.Format),
		geojson.Format,
		geojson.Lines,
		shapefile.Format,
	}
}
