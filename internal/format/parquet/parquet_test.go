package parquet_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

func oracleWrite(record arrow.RecordBatch, groupRows int64, options ...pq.WriterProperty) []byte {
	var file bytes.Buffer
	rows := array.NewTableFromRecords(record.Schema(), []arrow.RecordBatch{record})
	if err := pqarrow.WriteTable(rows, &file, groupRows, pq.NewWriterProperties(options...), pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func oracleRead(file []byte) (c cells, err error) {
	rows, err := pqarrow.ReadTable(context.Background(), bytes.NewReader(file), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	for batches := array.NewTableReader(rows, -1); batches.Next(); {
		c.add(batches.RecordBatch().Columns())
	}
	return c, nil
}

func footerOf(file []byte) *meta.Footer {
	return must(meta.ReadFooter(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))))
}

func recordOf(json string, fields ...arrow.Field) arrow.RecordBatch {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(json))
	return must(record, err)
}

func seeds(t *testing.T, n int, test func(t *testing.T, random *rand.Rand)) {
	for seed := range uint64(n) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func randomOptions(random *rand.Rand) []pq.WriterProperty {
	return []pq.WriterProperty{
		pq.WithCompression(pick(random, compress.Codecs.Snappy, compress.Codecs.Snappy, compress.Codecs.Uncompressed,
			compress.Codecs.Zstd, compress.Codecs.Gzip, compress.Codecs.Lz4Raw)),
		pq.WithDataPageVersion(pick(random, pq.DataPageV1, pq.DataPageV2)),
		pq.WithDataPageSize(pick[int64](random, 500, 1<<20)), pq.WithBatchSize(37),
		pq.WithDictionaryDefault(random.IntN(4) > 0), pq.WithDictionaryPageSizeLimit(pick[int64](random, 400, 1<<20)),
		pq.WithStoreDecimalAsInteger(random.IntN(2) == 0),
	}
}

func TestReadsWhatArrowWrites(t *testing.T) {
	seeds(t, 16, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, commonTypes, pick(random, 0, 1, 500, 500))
		file := oracleWrite(record, pick[int64](random, 60, 1000), randomOptions(random)...)
		read(t, file, pick(random, 0, 7, 130)).mustEqual(t, cellsOf(record), record.Schema())
		copied := must(fileSource(must(open(file)), nil).write(pick(random, 0, 60, 130)))
		read(t, copied, 0).mustEqual(t, cellsOf(record), record.Schema())
	})
}

func TestFilterReadsJustItsRows(t *testing.T) {
	seeds(t, 10, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, commonTypes, 600)
		whole := fileSource(must(open(oracleWrite(record, pick[int64](random, 70, 600), randomOptions(random)...))), nil)
		step := pick[int64](random, 2, 45, 45, 250)
		filtered := source{whole.schema, func(run *flow.Run, consume table.Consumer) error {
			return whole.scan(run, func(w *flow.Worker, batch table.Batch) error {
				kept := vector.Selection{Increasing: true}
				for row := range batch.Rows {
					if (batch.Locate(row).Line-1)%step == 0 {
						kept.Rows = append(kept.Rows, uint32(row))
					}
				}
				return consume(w, table.Batch{Rows: kept.Len(), Vectors: vector.TakeAll(mem.NewArena(run.Pool), batch.Vectors, kept)})
			})
		}}
		var got, want cells
		for row := int64(0); row < record.NumRows(); row += step {
			want.add(record.NewSlice(row, row+1).Columns())
		}
		if err := filtered.visit(pick(random, 0, 200), got.add); err != nil {
			t.Fatal(err)
		}
		got.mustEqual(t, want, record.Schema())
	})
}

func TestReadsEveryEncoding(t *testing.T) {
	fixed := &arrow.FixedSizeBinaryType{ByteWidth: 3}
	for encoding, types := range map[pq.Encoding][]arrow.DataType{
		pq.Encodings.DeltaBinaryPacked:    {int64s, arrow.PrimitiveTypes.Int32},
		pq.Encodings.DeltaLengthByteArray: {texts},
		pq.Encodings.DeltaByteArray:       {texts},
		pq.Encodings.ByteStreamSplit:      {arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, fixed},
		pq.Encodings.RLE:                  {arrow.FixedWidthTypes.Boolean},
	} {
		seeds(t, 6, func(t *testing.T, random *rand.Rand) {
			record := randomRecord(random, types, 700)
			file := oracleWrite(record, 700, pq.WithDictionaryDefault(false), pq.WithEncoding(encoding), pq.WithCompression(compress.Codecs.Brotli))
			read(t, file, 0).mustEqual(t, cellsOf(record), record.Schema())
		})
	}
}

func TestArrowReadsWhatIsWritten(t *testing.T) {
	seeds(t, 12, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, commonTypes, pick(random, 0, 1, 700, 700))
		file := must(recordSource(record, pick(random, 3, 100, 700)).write(pick(random, 0, 200)))
		must(oracleRead(file)).mustEqual(t, cellsOf(record), record.Schema())
	})
}

func TestChunksOfManyPages(t *testing.T) {
	seeds(t, 3, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, []arrow.DataType{int64s, texts, listOf(arrow.PrimitiveTypes.Int32)}, 70_000)
		file, want := must(recordSource(record, 70_000).write(0)), cellsOf(record)
		must(oracleRead(file)).mustEqual(t, want, record.Schema())
		read(t, file, 9000).mustEqual(t, want, record.Schema())
	})
}

func TestEveryTypeComesBackUnchanged(t *testing.T) {
	seeds(t, 12, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, slices.Concat(rareTypes, commonTypes), 300)
		file := must(recordSource(record, pick(random, 11, 300)).write(pick(random, 0, 100)))
		for i, field := range must(open(file)).Describe().Schema.Fields {
			if want := record.Schema().Field(i); !field.Equal(want) {
				t.Fatalf("got %s, want %s", field.Field, want)
			}
		}
		read(t, file, pick(random, 0, 13)).mustEqual(t, cellsOf(record), record.Schema())
	})
}

func TestJoinedRowsKeepTheirOrder(t *testing.T) {
	seeds(t, 12, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, slices.Concat(rareTypes, commonTypes), pick(random, 20, 200))
		fields := record.Schema().Fields()
		for i := range fields {
			fields[i].Nullable = true
		}
		record = array.NewRecordBatch(arrow.NewSchema(fields, nil), record.Columns(), record.NumRows())
		all, want := cellsOf(record), make(cells, len(fields))
		tasks := make([][][]uint32, 8)
		for range 16 {
			task, rows := random.IntN(len(tasks)), make([]uint32, pick(random, 0, 1, 15, 60))
			for i := range rows {
				rows[i] = pick(random, random.Uint32N(uint32(record.NumRows())), random.Uint32N(9), vector.NoRow)
			}
			tasks[task] = append(tasks[task], rows)
		}
		for _, row := range slices.Concat(slices.Concat(tasks...)...) {
			for i := range want {
				if want[i] = append(want[i], "true (null)"); row != vector.NoRow {
					want[i][len(want[i])-1] = all[i][row]
				}
			}
		}
		read(t, must(takenSource(record, tasks).write(50)), 0).mustEqual(t, want, record.Schema())
	})
}

func TestSmallBatchesShareAGroup(t *testing.T) {
	record := randomRecord(rand.New(rand.NewPCG(1, 1)), []arrow.DataType{int64s}, 1000)
	if groups := footerOf(must(recordSource(record, 5).write(250))).Groups; len(groups) != 4 {
		t.Errorf("%d groups, want 4", len(groups))
	}
}

func TestFilteredValuesStayOutOfTheFile(t *testing.T) {
	record := recordOf(`[{"s": "kept"}, {"s": "secret"}]`, nullable("s", texts))
	if file := must(takenSource(record, [][][]uint32{{make([]uint32, 100)}}).write(100)); bytes.Contains(file, []byte("secret")) {
		t.Error("the file holds a value that is in no row")
	}
}

func TestCategoriesKeepTheirOrder(t *testing.T) {
	kind := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: texts, Ordered: true}
	record := recordOf(`[{"c": "low"}, {"c": "mid"}, {"c": "high"}]`, nullable("c", kind))
	file := must(takenSource(record, [][][]uint32{{{2}, {0, 2}}}).write(0))
	var got string
	err := fileSource(must(open(file)), nil).visit(0, func(columns []arrow.Array) { got = columns[0].(*array.Dictionary).Dictionary().String() })
	if want := `["low" "mid" "high"]`; err != nil || got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestStatisticsAreThoseOfArrow(t *testing.T) {
	flat := slices.DeleteFunc(slices.Clone(commonTypes), func(t arrow.DataType) bool { return t.ID() == arrow.FLOAT16 || arrow.IsNested(t.ID()) })
	seeds(t, 12, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, flat, 300)
		want := footerOf(oracleWrite(record, 300, pq.WithStoreDecimalAsInteger(true))).Groups[0].Chunks
		for i, entry := range footerOf(must(recordSource(record, 300).write(0))).Groups[0].Chunks {
			got, want := entry.Chunk.Statistics, want[i].Chunk.Statistics
			if got.Nulls != want.Nulls || !bytes.Equal(got.Min, want.Min) || !bytes.Equal(got.Max, want.Max) {
				t.Errorf("%s: got %v, want %v", flat[i], got, want)
			}
		}
	})
}

func TestNaNLeavesNoBounds(t *testing.T) {
	for _, nan := range []float64{math.NaN(), math.Copysign(math.NaN(), -1)} {
		column := vector.Fixed(arrow.PrimitiveTypes.Float64, []float64{-1, nan, 2}, nil).Array
		record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{nullable("f", column.DataType())}, nil), []arrow.Array{column}, 3)
		if stats := footerOf(must(recordSource(record, 3).write(0))).Groups[0].Chunks[0].Chunk.Statistics; stats.Min != nil || stats.Max != nil {
			t.Errorf("got %v", stats)
		}
	}
}

func TestWholeChunksAreCopied(t *testing.T) {
	record := recordOf(`[{"s": "a"}, {"s": null}, {"s": "b"}]`, nullable("s", texts))
	file := oracleWrite(record, 3, pq.WithCompression(compress.Codecs.Snappy))
	chunk := footerOf(file).Groups[0].Chunks[0].Chunk
	copied := must(fileSource(must(open(file)), nil).write(3))
	if !bytes.Contains(copied, file[chunk.Start():][:chunk.Compressed]) {
		t.Error("the chunk was encoded anew")
	}
	must(oracleRead(copied)).mustEqual(t, cellsOf(record), record.Schema())
}

func TestPruneSkipsGroupsByTheirBounds(t *testing.T) {
	record := recordOf(`[{"k": -5}, {"k": null}, {"k": 3}, {"k": 9}, {"k": 1}, {"k": 2}, {"k": 10}]`, nullable("k", arrow.PrimitiveTypes.Int8))
	var skipped, missing int64
	prune := &table.Prune{
		Useless: func(bounds arrow.Array) bool { return bounds.(*array.Int8).Value(1) < 9 },
		Skipped: func(rows, nulls int64) { skipped, missing = skipped+rows, missing+nulls },
	}
	var got cells
	err := fileSource(must(open(oracleWrite(record, 2))), prune).visit(0, got.add)
	if want := "[[false 3 false 9 false 10]]"; err != nil || fmt.Sprint(got) != want || skipped != 4 || missing != 1 {
		t.Errorf("got %v, %v, with %d skipped of which %d missing", got, err, skipped, missing)
	}
}

func TestMetadataAndAnnotationsAreKept(t *testing.T) {
	field := nullable("g", arrow.BinaryTypes.Binary)
	field.Metadata = arrow.MetadataFrom(map[string]string{"PARQUET:logical_type": "GEOMETRY", "PARQUET:crs": "EPSG:5070", "PARQUET:field_id": "0", "unit": "m"})
	metadata := arrow.MetadataFrom(map[string]string{"geo": "{}"})
	record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{field}, &metadata), recordOf(`[{"g": null}]`, field).Columns(), 1)
	file := must(recordSource(record, 1).write(0))
	if got := must(open(file)).Describe().Schema.Arrow(); !got.Equal(record.Schema()) || !got.Metadata().Equal(metadata) {
		t.Errorf("got %s", got)
	}
	if e := footerOf(file).Schema[1]; e.Logical.String() != `GEOMETRY("EPSG:5070")` || !e.FieldID.Valid {
		t.Errorf("got %+v", e)
	}
}

func TestUnknownLogicalTypeIsPlainBytes(t *testing.T) {
	field := nullable("g", arrow.BinaryTypes.Binary)
	field.Metadata = arrow.MetadataFrom(map[string]string{"PARQUET:logical_type": "GEOMETRY", "ARROW:extension:name": "geoarrow.wkb", "unit": "m"})
	// These are the headers of the element's logical type and of that union's member: the 17th, and the 63rd.
	const geometry, unknown = "g\x6c\x0c\x22", "g\x6c\x0c\x7e"
	file := strings.Replace(string(must(recordSource(recordOf(`[{"g": "AAAA"}]`, field), 1).write(0))), geometry, unknown, 1)
	if got := must(open([]byte(file))).Describe().Schema.Fields[0].Metadata; !slices.Equal(got.Keys(), []string{"unit"}) {
		t.Errorf("got %s", got)
	}
}

func TestStoredSchemaHasNoTypeThatOthersFailOn(t *testing.T) {
	pair := nullable("c", arrow.StructOf(nullable("pair", arrow.FixedSizeListOf(2, int64s))))
	for _, c := range []struct {
		field      arrow.Field
		rows, want string
	}{
		{pair, `[{"c": {"pair": [1, null]}}]`, "struct<pair: fixed_size_list<"},
		{pair, `[{"c": {"pair": null}}]`, "struct<pair: list<"},
		{pair, `[{"c": null}]`, "struct<pair: list<"},
		{nullable("c", arrow.FixedWidthTypes.MonthInterval), `[{"c": {"months": 3}}]`, "int32"},
	} {
		file := must(recordSource(recordOf(c.rows, c.field), 1).write(0))
		message := must(base64.StdEncoding.DecodeString(footerOf(file).KeyValues[0].Value))
		if got := must(ipc.NewReader(bytes.NewReader(message))).Schema().Field(0).Type.String(); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: others see %s, want %s", c.rows, got, c.want)
		}
		if got := must(open(file)).Describe().Schema.Fields[0]; !got.Equal(c.field) {
			t.Errorf("%s comes back as %s", c.rows, got.Field)
		}
	}
}

func TestInt96KeepsEveryNanosecond(t *testing.T) {
	times := array.NewTimestampBuilder(memory.DefaultAllocator, &arrow.TimestampType{Unit: arrow.Nanosecond})
	times.AppendValues([]arrow.Timestamp{1_700_000_000_123_456_789, 0, math.MaxInt64}, nil)
	copied := arrow.NewMetadata([]string{"org.apache.spark.version"}, []string{"4.1.0"})
	record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{nullable("t", times.Type())}, &copied), []arrow.Array{times.NewArray()}, 3)
	var file bytes.Buffer
	rows := array.NewTableFromRecords(record.Schema(), []arrow.RecordBatch{record})
	if err := pqarrow.WriteTable(rows, &file, 3, nil, pqarrow.NewArrowWriterProperties(pqarrow.WithDeprecatedInt96Timestamps(true))); err != nil {
		t.Fatal(err)
	}
	read(t, file.Bytes(), 0).mustEqual(t, cellsOf(record), record.Schema())
}

// Large batches are sampled to choose an encoding, and their repeats are found by row number.
func TestRepeatedRowsOfLongColumns(t *testing.T) {
	seeds(t, 10, func(t *testing.T, random *rand.Rand) {
		record := randomRecord(random, []arrow.DataType{int64s, texts, arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Int32}, 30_000)
		fields := record.Schema().Fields()
		for i := range fields {
			fields[i].Nullable = true
		}
		record = array.NewRecordBatch(arrow.NewSchema(fields, nil), record.Columns(), record.NumRows())
		rows, spread := make([]uint32, pick(random, 12_000, 20_000)), pick[uint32](random, 50, 6000, 29_000)
		for i := range rows {
			if rows[i] = 1000 + random.Uint32N(spread); random.IntN(50) == 0 {
				rows[i] = vector.NoRow
			}
		}
		if random.IntN(2) == 0 {
			slices.Sort(rows)
		}
		source := takenSource(record, [][][]uint32{{rows}})
		var want cells
		if err := source.visit(0, want.add); err != nil {
			t.Fatal(err)
		}
		must(oracleRead(must(source.write(len(rows))))).mustEqual(t, want, record.Schema())
	})
}

func TestEncodingsSuitTheValues(t *testing.T) {
	const rows = 40_000
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		value    func(row int) int64
		mostBits int
	}{
		"rising, in runs":  {func(row int) int64 { return int64(row / 3) }, 2},
		"few, far apart":   {func(int) int64 { return random.Int64N(16) * 0x0123456789abcdef }, 5},
		"many, with pairs": {func(int) int64 { return random.Int64N(rows*2/5) * 1009 }, 26},
	} {
		values := array.NewInt64Builder(memory.DefaultAllocator)
		for row := range rows {
			values.Append(c.value(row))
		}
		record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{nullable("c", int64s)}, nil), []arrow.Array{values.NewArray()}, rows)
		if bits := 8 * len(must(recordSource(record, rows).write(0))) / rows; bits > c.mostBits {
			t.Errorf("%s: %d bits a value, want at most %d", name, bits, c.mostBits)
		}
	}
}

func TestRefusesWhatParquetCannotHold(t *testing.T) {
	if _, err := recordSource(recordOf(`[]`, nullable("none", arrow.StructOf())), 1).write(0); !errors.Is(err, fault.ErrRequest) {
		t.Errorf("an empty struct: got %v", err)
	}
	for want, record := range map[string]arrow.RecordBatch{
		"not nullable": array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "c", Type: int64s}}, nil), recordOf(`[{"c": null}]`, nullable("c", int64s)).Columns(), 1),
		"does not fit": recordOf(`[{"c": 9007199254740992000}]`, nullable("c", arrow.FixedWidthTypes.Timestamp_s)),
	} {
		if _, err := recordSource(record, 1).write(0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// TestPublicFiles reads each file whole and in small pieces, and passes it through the writer.
func TestPublicFiles(t *testing.T) {
	data := os.Getenv("TENON_DATA")
	if data == "" {
		t.Skip("TENON_DATA does not name the folder of public test files")
	}
	paths := slices.Concat(must(filepath.Glob(data+"/parquet-testing/*.parquet")), must(filepath.Glob(data+"/parquet-testing/*/*.parquet")))
	if len(paths) == 0 {
		t.Fatal("no files in " + data)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := must(os.ReadFile(path))
			source, want := fileSource(must(open(file)), nil), read(t, file, 0)
			if want == nil {
				want = make(cells, source.schema.NumFields())
			}
			read(t, file, 3).mustEqual(t, want, source.schema)
			written := must(source.write(0))
			read(t, written, 0).mustEqual(t, want, source.schema)
		})
	}
}
