package kernel

import (
	"slices"
	"sync"
	"testing"
)

func TestThreadsEnterAndLookAtOnce(t *testing.T) {
	defer func(top Level) { level = top }(level)
	level = Portable // the race detector sees only Go
	table, words := make([]uint32, 4), []uint64{12, 10, 99, 11}
	var threads sync.WaitGroup
	for range 2 {
		threads.Go(func() {
			Enter(table, []uint32{0, 1}, words, 10, 1)
			got := make([]uint32, len(words))
			if Entered(got, table, words, 10); !slices.Equal(got, []uint32{0, 1, NoRow, NoRow}) {
				t.Errorf("found %v", got)
			}
		})
	}
	threads.Wait()
}

func TestALargeDirectTableIsRead(t *testing.T) {
	table, words, want := make([]uint32, 2<<20), make([]uint64, 1001), make([]uint32, 1001)
	for i := range words {
		if words[i], want[i] = uint64(i*2503), NoRow; i > 0 && int(words[i]) < len(table) {
			table[words[i]-5], want[i] = uint32(i+1), uint32(i)
		}
	}
	for _, l := range Levels() {
		restore, got := Use(l), make([]uint32, len(words))
		if Direct(got, table, words, 5); !slices.Equal(got, want) {
			t.Errorf("level %d: found %v", l, got)
		}
		restore()
	}
}
