package mem

import (
	"sync/atomic"
	"time"
)

// unknownMemory is assumed where the system does not say.
const unknownMemory int64 = 4 << 30

type reading struct {
	bytes int64
	at    time.Time
}

var lastReading atomic.Pointer[reading]

// Available returns how much memory the process can take, as of at most a
// second ago: asking the system takes longer than a small join.
func Available() int64 {
	last := lastReading.Load()
	if last == nil || time.Since(last.at) > time.Second {
		last = &reading{available(), time.Now()}
		lastReading.Store(last)
	}
	return last.bytes
}
