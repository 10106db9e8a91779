package spool

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func TestBlocksComeBackUnlessDamaged(t *testing.T) {
	pool, dir := mem.NewPool(), t.TempDir()
	defer pool.Close()
	a, types := mem.NewArena(pool), []arrow.DataType{arrow.BinaryTypes.String}
	f := NewFile(dir)
	defer f.Close()
	f.Keep(pool, 64) // the first block only
	var blocks []Block
	for _, cell := range []string{"in memory", "on disk"} {
		block, err := f.Write(a, []vector.Vector{vector.Repeat(a, []byte(cell), 2)}, types)
		if err != nil {
			t.Fatal(err)
		}
		if read, err := f.Read(a, block, types); err != nil || string(read[0].(vector.Text).At(1)) != cell {
			t.Fatalf("%q came back as %v, with the error %v", cell, read, err)
		}
		blocks = append(blocks, block)
	}
	if names, _ := os.ReadDir(dir); len(names) > 0 && runtime.GOOS != "windows" {
		t.Errorf("a kill would leave %v", names)
	}
	file, _ := f.open()
	if _, err := file.WriteAt([]byte{0xff}, blocks[1].offset+9); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Read(a, blocks[1], types); err == nil || !strings.Contains(err.Error(), "changed on disk") {
		t.Errorf("a damaged block gives the error %v", err)
	}
}
