package condition

import "fmt"

const (
	// longLoop is a number of pairs that takes several seconds to test.
	longLoop = 2_000_000_000
	// fairSample is a number of pairs from which the rest of the work can be foretold.
	fairSample = longLoop / 100
)

// noticeLoop foresees the work of a loop from a new batch of left rows.
func (m *matcher) noticeLoop(rows int) {
	seen := m.seen.Add(int64(rows))
	if each := m.finders[0].effort(); m.loops && (m.whole != nil || m.rank != nil) && each > smallGroup {
		m.noticeIfLong("no index fits this condition", float64(max(seen, m.leftRows()))*float64(each))
	}
}

// noticeWaste counts candidates that were tested and came to nothing.
func (m *matcher) noticeWaste(pairs int) {
	if wasted := m.wasted.Add(int64(pairs)); wasted >= fairSample {
		m.noticeIfLong("the indexes rule out few pairs", float64(wasted)*max(1, float64(m.leftRows())/float64(m.seen.Load())))
	}
}

func (m *matcher) noticeIfLong(cause string, pairs float64) {
	if pairs < longLoop || m.run.Notice == nil {
		return
	}
	m.noticed.Do(func() {
		m.run.Notice(fmt.Sprintf("%s, so about %.0f billion pairs may have to be tested: "+
			"a key (--on), or an equality or a range in --where, would narrow them", cause, pairs/1e9))
	})
}
