package parquet_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/table"
)

func TestReadsWithNoRoomToKeepPages(t *testing.T) {
	seeds(t, 6, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, commonTypes, 300)
		file := oracleWrite(record, 300, randomOptions(random)...)
		if random.IntN(3) == 0 {
			record = randomRecord(random, rareTypes, 300)
			file = must(recordSource(record, 300).write(0))
		}
		whole := fileSource(must(open(file)), nil)
		cramped := source{whole.schema, func(run *flow.Run, consume table.Consumer) error {
			run.Memory = 100 << 10
			return whole.scan(run, consume)
		}}
		var got cells
		if err := cramped.visit(0, got.add); err != nil {
			t.Fatal(err)
		}
		got.mustEqual(t, cellsOf(record), record.Schema())
	})
}

var leafElement = meta.Element{Name: "n", Physical: thrift.New(format.Int64), Repetition: thrift.New(format.Required)}

func withSchema(columns int, elements ...meta.Element) *meta.Footer {
	return &meta.Footer{Groups: []meta.Group{}, Schema: append([]meta.Element{{Name: "schema", Children: int32(columns)}}, elements...)}
}

func fileOf(pages []byte, footer *meta.Footer) []byte {
	return slices.Concat([]byte(meta.Magic), pages, must(footer.Trailer()))
}

// onePage returns a file whose only page claims a size and a number of values.
func onePage(size, entries int32) []byte {
	page := must(meta.Encode(&meta.PageHeader{Type: format.DataPage, Bytes: size, Data: meta.DataPage{Entries: entries}}))
	chunk := meta.Chunk{
		Physical: format.Int64, Encodings: []format.Encoding{format.Plain}, Path: []string{"n"},
		Entries: int64(entries), Bytes: int64(size), Compressed: int64(len(page)), DataOffset: int64(len(meta.Magic)),
	}
	footer := withSchema(1, leafElement)
	footer.Groups = []meta.Group{{Rows: int64(entries), Chunks: []meta.ChunkEntry{{Chunk: chunk}}}}
	return fileOf(page, footer)
}

func TestLimitsAreRefusedByName(t *testing.T) {
	nested := func(levels int) []byte {
		groups := slices.Repeat([]meta.Element{{Name: "g", Children: 1, Repetition: thrift.New(format.Optional)}}, levels-1)
		return fileOf(nil, withSchema(1, append(groups, leafElement)...))
	}
	must(open(nested(120)))
	const unknownStruct = 0xfc
	structs := append([]byte(meta.Magic), bytes.Repeat([]byte{unknownStruct}, 1000)...)
	for want, file := range map[string][]byte{
		"nested over the limit of 120 levels":         nested(121),
		"100001 columns are over the limit of 100000": fileOf(nil, withSchema(100_001, slices.Repeat([]meta.Element{leafElement}, 100_001)...)),
		"over the limit of 1024 MB":                   onePage(1500<<20, 1),
		"values is over the limit of 134217728":       onePage(8, 1<<30),
		"nested as no Parquet structure is":           append(binary.LittleEndian.AppendUint32(structs, 1000), meta.Magic...),
	} {
		reader, err := open(file)
		if err == nil {
			err = fileSource(reader, nil).visit(0, new(cells).add)
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "test.parquet") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
