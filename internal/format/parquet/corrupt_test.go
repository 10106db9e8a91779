package parquet_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	pq "github.com/apache/arrow-go/v18/parquet"
)

func sampleFiles() (files [][]byte) {
	random := rand.New(rand.NewPCG(3, 3))
	for types := range slices.Chunk(commonTypes, 3) {
		files = append(files, oracleWrite(randomRecord(random, types, 40), 25, randomOptions(random)...))
	}
	for types := range slices.Chunk(rareTypes, 4) {
		files = append(files, must(recordSource(randomRecord(random, types, 40), 25).write(0)))
	}
	plain := pq.WithDictionaryDefault(false)
	return append(files,
		oracleWrite(randomRecord(random, []arrow.DataType{int64s}, 200), 200, plain, pq.WithEncoding(pq.Encodings.DeltaBinaryPacked)),
		oracleWrite(randomRecord(random, []arrow.DataType{texts}, 40), 40, plain, pq.WithEncoding(pq.Encodings.DeltaByteArray)))
}

// checkSurvives reads a file that may be damaged, and returns the error if that is an orderly one.
func checkSurvives(t *testing.T, file []byte, batchRows int) error {
	t.Helper()
	reader, err := open(file)
	if err == nil && reader.Describe().Bytes < 1<<20 {
		err = fileSource(reader, nil).visit(batchRows, func([]arrow.Array) {})
	}
	if err != nil && (stackOf(err) != "" || !strings.Contains(err.Error(), "test.parquet")) {
		t.Fatalf("got %v\n%s", err, stackOf(err))
	}
	return err
}

func TestDamageIsAnErrorNamingTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, file := range sampleFiles() {
		for _, size := range []int{0, 3, 8, len(file) / 2, len(file) - 1} {
			if checkSurvives(t, file[:size], 0) == nil {
				t.Errorf("the first %d bytes of %d were read as a file", size, len(file))
			}
		}
		for range 150 {
			damaged := slices.Clone(file)
			damaged[random.IntN(len(file))] = pick(random, byte(random.Uint32()), 0, 0xff)
			_ = checkSurvives(t, damaged, pick(random, 0, 9)) // some damage changes only a value
		}
	}
}

func TestChecksumCatchesAChangedValue(t *testing.T) {
	file := must(recordSource(recordOf(`[{"s": "abc"}]`, nullable("s", texts)), 1).write(0))
	file[strings.Index(string(file), "abc")] = 'x'
	_, copying := fileSource(must(open(file)), nil).write(1)
	for _, err := range []error{checkSurvives(t, file, 0), copying} {
		if err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzRead(f *testing.F) {
	// A file with bytes cut out is no file, so shrinking each new one would use up its whole minute for nothing.
	if err := flag.Set("test.fuzzminimizetime", "0s"); err != nil {
		f.Fatal(err)
	}
	for i, file := range sampleFiles() {
		f.Add(file, i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, file []byte, split bool) {
		_ = checkSurvives(t, file, map[bool]int{true: 9}[split]) // any orderly error will do
	})
}
