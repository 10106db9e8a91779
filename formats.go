package tenon

import (
	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/csv"
	"github.com/tenon/tenon/internal/format/ipc"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/format/parquet"
)

// A Format is a kind of file. Those with large dependencies are in packages of their own, to be passed to [Using].
type Format = format.Format

func builtInFormats() catalog.Catalog {
	return catalog.Catalog{
		csv.CSV,
		csv.TSV,
		json.Lines,
		json.Array,
		parquet.Format,
		ipc.File,
		ipc.Stream,
	}
}
