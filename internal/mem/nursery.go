package mem

import (
	"math/bits"
	"sync"
)

const (
	// Blocks below leastNursling bytes, and those of a job that needs under nurseryFrom in all, are not worth a huge page.
	leastNursling, nurseryFrom = 4 << 10, 512 << 10
	mostNurseryPages           = 10
)

// A nursery cuts small blocks from huge pages, and hands them out again when they
// come back. Getting small pages one by one would be a third of a short job's time.
type nursery struct {
	mu    sync.Mutex
	asked int
	pages [][]byte
	fresh []byte       // the rest of the last page
	spare [64][][]byte // by the logarithm of their size
}

func classOf(size int) int { return bits.Len(uint(size - 1)) }

// take returns at least size zeroed bytes, up to mapThreshold, or nil. It asks mayGrow before it takes another page.
func (n *nursery) take(size int, mayGrow func() bool) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.asked = min(n.asked+size, nurseryFrom); size < leastNursling || n.asked < nurseryFrom {
		return nil
	}
	class := classOf(size)
	if last := len(n.spare[class]) - 1; last >= 0 {
		data := n.spare[class][last]
		n.spare[class] = n.spare[class][:last]
		clear(data)
		return data
	}
	if size = 1 << class; size > len(n.fresh) && !n.addPage(mayGrow) {
		return nil
	}
	return n.cut(size)
}

func (n *nursery) cut(size int) (data []byte) {
	data, n.fresh = n.fresh[:size:size], n.fresh[size:]
	return data
}

func (n *nursery) addPage(mayGrow func() bool) bool {
	if len(n.pages) == mostNurseryPages || !mayGrow() {
		return false
	}
	page, err := mapPages(HugePage, true)
	if err != nil {
		return false
	}
	for len(n.fresh) > 0 {
		class := bits.TrailingZeros(uint(len(n.fresh)))
		n.spare[class] = append(n.spare[class], n.cut(1<<class))
	}
	n.pages, n.fresh = append(n.pages, page), page
	return true
}

func (n *nursery) giveBack(data []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.spare[classOf(len(data))] = append(n.spare[classOf(len(data))], data)
}

// close is called once every block has come back.
func (n *nursery) close() {
	for _, page := range n.pages {
		unmapPages(page)
	}
	*n = nursery{}
}
