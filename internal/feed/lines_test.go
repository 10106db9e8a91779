package feed

import (
	"bytes"
	"encoding/csv"
	"slices"
	"testing"
)

// However a reader's bytes arrive, they are cut only where encoding/csv ends a record.
func FuzzCutsAtRecordEnds(f *testing.F) {
	f.Add([]byte("a,b\n\"x\ny\",\"\"\"\"\r\n1,2\n"))
	f.Add([]byte("\"\",\"a,\"\"\n\"\n,\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		q, ends := quoting{Delimiters: []byte{','}}, []int{0}
		q.half(text)
		records := csv.NewReader(bytes.NewReader(text))
		records.FieldsPerRecord = -1
		for _, err := records.Read(); err == nil; _, err = records.Read() {
			if end := int(records.InputOffset()); text[end-1] == '\n' {
				ends = append(ends, end)
			}
		}
		for arrived := range ends[len(ends)-1] + 1 {
			at, _ := slices.BinarySearch(ends, arrived+1)
			// Blank lines, which encoding/csv skips, may go with the records before them.
			if want, got := ends[at-1], q.whole(text[:arrived]); got < want || len(bytes.Trim(text[want:got], "\r\n")) > 0 {
				t.Fatalf("%q is cut at %d, want %d", text[:arrived], got, want)
			}
		}
	})
}
