package mem

import (
	"math/bits"
	"sync"
	"time"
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
	stock
}

// A stock is the pages of a nursery.
type stock struct {
	pages [][]byte
	fresh []byte       // the rest of the last page
	spare [64][][]byte // by the logarithm of their size
}

func classOf(size int) int { return bits.Len(uint(size - 1)) }

// take returns at least size zeroed bytes, up to mapThreshold, or nil. It asks mayGrow before it takes more pages.
func (n *nursery) take(size int, mayGrow func(pages int) bool) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.asked == 0 {
		n.stock = idle.take(mayGrow)
	}
	if n.asked = min(n.asked+size, nurseryFrom); size < leastNursling || n.asked < nurseryFrom && n.pages == nil {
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

func (n *nursery) addPage(mayGrow func(pages int) bool) bool {
	if len(n.pages) == mostNurseryPages || !mayGrow(1) {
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
	if n.pages != nil {
		idle.put(n.stock)
	}
	*n = nursery{}
}

// idleTime is how long the pages of a job are kept for the next.
const idleTime = time.Second

// A shelf holds the stock of the last job. Mapping and unmapping it would be a third of the next one's time.
type shelf struct {
	mu    sync.Mutex
	stock stock
	timer *time.Timer
}

var idle shelf

func (s *shelf) take(mayGrow func(pages int) bool) (taken stock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if mayGrow(len(s.stock.pages)) {
		taken, s.stock = s.stock, stock{}
	}
	return taken
}

func (s *shelf) put(replacement stock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, page := range s.stock.pages {
		unmapPages(page)
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	if s.stock = replacement; replacement.pages != nil {
		s.timer = time.AfterFunc(idleTime, func() { s.put(stock{}) })
	}
}
