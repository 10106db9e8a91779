package table

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// schemaKeys are where other programs keep their own copy of a file's schema.
// They believe that over the file: Spark would read only the columns in its copy.
var schemaKeys = []string{
	"org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema", "avro.schema", "iceberg.schema", "pig.schema",
	"parquet.proto.class", "parquet.proto.descriptor", "thrift.class", "thrift.descriptor", "writer.model.name", "huggingface", "r",
}

const pandasKey = "pandas"

// Reshaped returns what stays true of a table's metadata when only the columns
// that intact names are as they were, and the rows are the same or not. It
// also names an index that pandas stored as a range of numbers, if that is lost.
func Reshaped(metadata arrow.Metadata, intact func(name string) bool, sameRows bool) (_ arrow.Metadata, lostIndex string) {
	var keys, values []string
	for i, key := range metadata.Keys() {
		text := metadata.Values()[i]
		if key == pandasKey {
			text, lostIndex = reshapedFrame(text, intact, sameRows)
		}
		if !slices.Contains(schemaKeys, key) && (key != pandasKey || text != "") {
			keys, values = append(keys, key), append(values, text)
		}
	}
	return arrow.NewMetadata(keys, values), lostIndex
}

// reshapedFrame returns nothing for a description that it cannot read.
func reshapedFrame(text string, intact func(name string) bool, sameRows bool) (_, lostIndex string) {
	var frame map[string]json.RawMessage
	var columns, indexes []json.RawMessage
	if json.Unmarshal([]byte(text), &frame) != nil || json.Unmarshal(frame["columns"], &columns) != nil || json.Unmarshal(frame["index_columns"], &indexes) != nil {
		return "", ""
	}
	columns = slices.DeleteFunc(columns, func(entry json.RawMessage) bool {
		var column struct {
			Name string `json:"field_name"`
		}
		return json.Unmarshal(entry, &column) != nil || !intact(column.Name)
	})
	indexes = slices.DeleteFunc(indexes, func(entry json.RawMessage) bool {
		var column string
		if json.Unmarshal(entry, &column) == nil {
			return !intact(column)
		}
		var numbers struct{ Name string }
		if json.Unmarshal(entry, &numbers) == nil && !sameRows {
			lostIndex = numbers.Name
		}
		return !sameRows
	})
	// What has been read as JSON can be written as JSON.
	frame["columns"], _ = json.Marshal(columns)
	frame["index_columns"], _ = json.Marshal(indexes)
	reshaped, _ := json.Marshal(frame)
	return string(reshaped), lostIndex
}
