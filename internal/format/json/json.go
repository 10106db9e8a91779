// Package json reads and writes JSON Lines and JSON arrays of objects.
//
// A file is read twice, both times in parallel:
//
//  1. The survey checks it, finds every column and the type that holds all its
//     values, and notes where chunks of whole rows start (survey.go).
//  2. Each scan finds the wanted members of each row (reader.go).
//
// Formats that embed JSON objects build on the same parts: Columns for the
// first step, Cells for the second, and Members and SkipValue for what lies round them.
package json

import "github.com/tenon/tenon/internal/format"

// Lines and Array read both forms. They differ in the one they write.
var (
	Lines = format.Format{Name: "jsonl", Extensions: []string{".jsonl", ".ndjson"}, IsText: true, Open: open, Write: writeLines}
	Array = format.Format{Name: "json", Extensions: []string{".json"}, IsText: true, Open: open, Write: writeArray}
)

// Limits, far above real use, that stop a broken file from filling memory.
const (
	maxRowBytes = 100 << 20
	maxColumns  = 100_000
	maxDepth    = 1000
)
