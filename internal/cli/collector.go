package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// postponeCollection lets a short run end before the garbage collector starts, which would take a tenth of its time.
func postponeCollection() {
	const patient = 500 // the first collection comes at 20 MB
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(patient)
	runtime.AddCleanup(new([64]byte), func(usual int) {
		if set := debug.SetGCPercent(usual); set != patient {
			debug.SetGCPercent(set)
		}
	}, usual)
}

// limitHeap keeps Go's garbage from taking the memory that a run has outside its heap.
func limitHeap(memory int64) {
	debug.SetMemoryLimit(max(memory/4, 32<<20))
	if memory < 128<<20 {
		debug.SetGCPercent(40)
	}
}
