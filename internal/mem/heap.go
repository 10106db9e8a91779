package mem

import (
	"runtime"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"unsafe"
)

// largestSlab is also how much memory one kept cell can hold on to.
const largestSlab = 4 << 20

// slabBytes counts the slabs made since Reclaim last collected.
var slabBytes atomic.Int64

// A Heap hands one goroutine memory for results, from Go's heap. Only the
// garbage collector takes it back, so a string that points into a result stays
// good for as long as anybody holds it. The zero value is ready for use.
type Heap struct {
	free  []byte
	total int
}

// Take returns size bytes with arbitrary contents. The Slack behind them may be overwritten until the next call.
func (h *Heap) Take(size int) []byte {
	padded := (size + 63) &^ 63
	h.total += padded
	if padded > largestSlab/4 {
		return newSlab(padded + Slack)[:size]
	}
	if padded+Slack > len(h.free) {
		// Room that is never used still brings the next collection nearer.
		h.free = newSlab(min(max(padded, h.total/2)+Slack, largestSlab))
	}
	taken := h.free[: size : padded+Slack]
	h.free = h.free[padded:]
	return taken
}

// IsLarge reports that what h has handed out is too much to stay in the cache.
func (h *Heap) IsLarge() bool { return h.total > 2*largestSlab }

func newSlab(size int) []byte {
	// Unlike make, Grow does not clear, and so does not touch pages before they are advised.
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	slab := unsafe.Slice(unsafe.StringData(b.String()), size)
	if size >= largestSlab/8 {
		adviseHugePages(slab)
	}
	slabBytes.Add(int64(size))
	return slab
}

// Reclaim lets the next result reuse the pages of those that were dropped,
// which is several times as fast as touching new ones. It runs the garbage
// collector, but only if that costs next to nothing beside making those results.
func Reclaim() {
	const worthwhile, bytesPerScannedByte = 64 << 20, 16
	made := slabBytes.Load()
	if made < worthwhile {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/scan/total:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	scanned, collectorIsOn := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()) >= 0
	if collectorIsOn && made > scanned*bytesPerScannedByte && slabBytes.CompareAndSwap(made, 0) {
		runtime.GC()
	}
}
