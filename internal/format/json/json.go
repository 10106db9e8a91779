// Package json reads and writes JSON Lines and JSON arrays of objects.
package json

import "github.com/tenon/tenon/internal/format"

// Lines writes one object to a line, and Array an array of them.
var (
	Lines = format.Format{Name: "jsonl", Extensions: []string{".jsonl", ".ndjson"}, IsText: true, Write: writeLines}
	Array = format.Format{Name: "json", Extensions: []string{".json"}, IsText: true, Write: writeArray}
)
