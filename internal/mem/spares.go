package mem

import (
	"math/bits"
	"sync"
)

// spares has the small blocks that arenas have finished with, by the logarithm of their size.
// Getting fresh pages would be much of a short call's time. The garbage collector empties it.
var spares [64]sync.Pool

// takeSpare returns at least size bytes of Go's heap, with arbitrary contents.
func takeSpare(size int) []byte {
	class := bits.Len(uint(size - 1))
	if data, ok := spares[class].Get().(*[]byte); ok {
		return *data
	}
	return Bytes(make([]uint64, 1<<class/8))
}

func returnSpare(data []byte) {
	spares[bits.Len(uint(len(data)-1))].Put(&data)
}
