// Package parquet reads and writes Parquet files page by page.
//
// A column is decoded only when its cells are needed, dictionary indexes stay
// indexes from the reader to the writer, and a column chunk whose rows all come
// out once is copied unopened. The packages below this one hold the layers:
// meta for the Thrift structures, schema for types, column for pages and
// encodings, and convert for the step between levels and vectors.
package parquet

import (
	"bytes"

	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/parquet/meta"
)

// Format is Apache Parquet.
var Format = format.Format{
	Name:       "parquet",
	Extensions: []string{".parquet", ".parq", ".pq"},
	Claims:     claims,
	Open:       open,
	Write:      write,
}

// claims wants more than the magic, which could be a CSV file's first column name.
// A page header or a footer follows it, and both begin with a 32-bit field 1.
func claims(head []byte) bool {
	return bytes.HasPrefix(head, []byte(meta.Magic+"\x15"))
}
