// Package meta reads and writes the Thrift structures of a Parquet file. It
// declares only the fields tenon uses, and tells an absent number from a zero.
package meta

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A Footer describes a whole file.
type Footer struct {
	Version      int32                            `thrift:"1,required"`
	Schema       thrift.Slice[Element]            `thrift:"2,required"`
	Rows         int64                            `thrift:"3,required"`
	Groups       thrift.Slice[Group]              `thrift:"4,required"`
	KeyValues    thrift.Slice[KeyValue]           `thrift:"5,optional"`
	CreatedBy    string                           `thrift:"6,optional"`
	ColumnOrders thrift.Slice[format.ColumnOrder] `thrift:"7,optional"`
}

// An Element is one node of the schema, which is stored in depth-first order.
type Element struct {
	Physical   thrift.Null[format.Type]                `thrift:"1,optional"`
	Length     int32                                   `thrift:"2,optional"`
	Repetition thrift.Null[format.FieldRepetitionType] `thrift:"3,optional"`
	Name       string                                  `thrift:"4,required"`
	Children   int32                                   `thrift:"5,optional"`
	Converted  thrift.Null[deprecated.ConvertedType]   `thrift:"6,optional"`
	Scale      thrift.Null[int32]                      `thrift:"7,optional"`
	Precision  int32                                   `thrift:"8,optional"`
	FieldID    thrift.Null[int32]                      `thrift:"9,optional"`
	// Logical has no Value if it is of a kind that is not known here.
	Logical *format.LogicalType `thrift:"10,optional"`
}

// A KeyValue is one entry of a file's metadata.
type KeyValue struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional,writezero"`
}

// A Group is a row group: one chunk for each leaf of the schema.
type Group struct {
	Chunks     thrift.Slice[ChunkEntry] `thrift:"1,required"`
	Bytes      int64                    `thrift:"2,required"`
	Rows       int64                    `thrift:"3,required"`
	Offset     int64                    `thrift:"5,optional"`
	Compressed int64                    `thrift:"6,optional"`
}

// A ChunkEntry is a Chunk and the reasons that it may be out of reach.
type ChunkEntry struct {
	OtherFile  string                `thrift:"1,optional"`
	Deprecated int64                 `thrift:"2,optional,writezero"`
	Chunk      Chunk                 `thrift:"3,optional"`
	Encryption thrift.Null[struct{}] `thrift:"8,optional"`
}

// A Chunk is the pages of one leaf in one row group.
type Chunk struct {
	Physical         format.Type                   `thrift:"1,required"`
	Encodings        thrift.Slice[format.Encoding] `thrift:"2,required"`
	Path             thrift.Slice[string]          `thrift:"3,required"`
	Codec            format.CompressionCodec       `thrift:"4,required"`
	Entries          int64                         `thrift:"5,required"`
	Bytes            int64                         `thrift:"6,required"`
	Compressed       int64                         `thrift:"7,required"`
	DataOffset       int64                         `thrift:"9,required"`
	DictionaryOffset int64                         `thrift:"11,optional"`
	Statistics       Statistics                    `thrift:"12,optional"`
}

// Start returns the offset of the first page. Some writers store 0 for an offset they lack.
func (c *Chunk) Start() int64 {
	if c.DictionaryOffset > 0 && (c.DictionaryOffset < c.DataOffset || c.DataOffset == 0) {
		return c.DictionaryOffset
	}
	return c.DataOffset
}

// Statistics bound the values of a chunk. A nil bound is unknown.
type Statistics struct {
	// SignedMax and SignedMin are the first form of the bounds, which compared everything as signed.
	SignedMax []byte             `thrift:"1,optional"`
	SignedMin []byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64] `thrift:"3,optional"`
	Max       []byte             `thrift:"5,optional"`
	Min       []byte             `thrift:"6,optional"`
	MaxExact  thrift.Null[bool]  `thrift:"7,optional"`
	MinExact  thrift.Null[bool]  `thrift:"8,optional"`
}

// A PageHeader stands before each page. The field that Type names is set.
type PageHeader struct {
	Type       format.PageType    `thrift:"1,required"`
	Bytes      int32              `thrift:"2,required"`
	Compressed int32              `thrift:"3,required"`
	Checksum   thrift.Null[int32] `thrift:"4,optional"`
	Data       DataPage           `thrift:"5,optional"`
	Dictionary DictionaryPage     `thrift:"7,optional"`
	DataV2     DataPageV2         `thrift:"8,optional"`
}

// A DataPage is compressed as a whole: repetition levels, definition levels, values.
type DataPage struct {
	Entries     int32           `thrift:"1,required"`
	Encoding    format.Encoding `thrift:"2,required"`
	DefEncoding format.Encoding `thrift:"3,required"`
	RepEncoding format.Encoding `thrift:"4,required"`
}

// A DictionaryPage holds the values that the chunk's other pages index.
type DictionaryPage struct {
	Entries  int32           `thrift:"1,required"`
	Encoding format.Encoding `thrift:"2,required"`
}

// A DataPageV2 has its levels uncompressed before its values.
type DataPageV2 struct {
	Entries      int32             `thrift:"1,required"`
	Encoding     format.Encoding   `thrift:"4,required"`
	DefBytes     int32             `thrift:"5,required"`
	RepBytes     int32             `thrift:"6,required"`
	IsCompressed thrift.Null[bool] `thrift:"7,optional"`
}
