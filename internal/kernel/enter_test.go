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
