package windowed

import (
	"fmt"

	"github.com/tenon/tenon/internal/feed"
)

// Progress is all that it takes to go on: no rows, but where to find those that were held.
type Progress struct {
	// Closed is the watermark up to which results were written.
	Closed int64
	Inputs []InputProgress
}

// InputProgress is how far one input has been read.
type InputProgress struct {
	Name       string
	Layout     *feed.Layout `json:",omitempty"`
	Partitions []PartitionProgress
}

// PartitionProgress is how far one partition has been read. Rows go by feed.Block.Number.
type PartitionProgress struct {
	// From is at or before the first row that is held, and the last that was Taken.
	From          feed.Position
	Taken, Newest int64
	// Held has the rows that open windows need, and Matched those among them that have been paired.
	Held, Matched ranges `json:",omitempty"`
}

// ranges is a set of numbers, as the first and the last of each run of them in order.
type ranges [][2]int64

func (r *ranges) add(n int64) {
	if last := len(*r) - 1; last >= 0 && (*r)[last][1] == n-1 {
		(*r)[last][1] = n
	} else {
		*r = append(*r, [2]int64{n, n})
	}
}

// take removes n if it is the least of the set.
func (r *ranges) take(n int64) bool {
	if len(*r) == 0 || (*r)[0][0] != n {
		return false
	}
	if (*r)[0][0]++; n == (*r)[0][1] {
		*r = (*r)[1:]
	}
	return true
}

func (l *lanes) progress() Progress {
	p := Progress{Closed: l.closed}
	for _, source := range l.Inputs {
		input := InputProgress{Name: source.Describe().Name, Layout: source.Layout}
		for _, one := range l.all {
			if one.source == source {
				input.Partitions = append(input.Partitions, one.progress())
			}
		}
		p.Inputs = append(p.Inputs, input)
	}
	return p
}

func (l *lane) progress() PartitionProgress {
	p := PartitionProgress{From: l.From, Taken: l.Taken, Newest: l.Newest}
	for _, h := range l.held {
		for row, state := range h.states {
			if state == gone {
				continue
			}
			if p.Held == nil {
				p.From = h.Start
			}
			if p.Held.add(h.Number(row)); state == matched {
				p.Matched.add(h.Number(row))
			}
		}
	}
	return p
}

// replay reads again what an earlier run had taken, and holds what it held.
func (e *execution) replay(l *lane) error {
	for reached := int64(0); reached < l.Taken; {
		if l.block == nil || l.row == l.block.Rows {
			if found, err := e.nextBlock(l); err != nil {
				return err
			} else if l.ended {
				return l.errShorter()
			} else if !found {
				if err := e.wait(); err != nil {
					return err
				}
			}
			continue
		}
		if reached = l.block.Number(l.row); reached > l.Taken {
			break
		}
		if l.block.times[l.row] != noTime && l.Held.take(reached) {
			if e.admit(l, l.row); l.Matched.take(reached) {
				l.block.states[l.row] = matched
			}
		}
		l.row, l.From = l.row+1, l.block.Start
	}
	if len(l.Held) > 0 {
		return l.errShorter()
	}
	return nil
}

func (l *lane) errShorter() error {
	return fmt.Errorf("%s no longer has all the rows that the state refers to: start afresh with another --state", l.Name)
}
