package windowed

import (
	"context"
	"fmt"
	"time"

	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/window"
)

// A Control is what the user said about a stream, and its link to where the results go.
type Control struct {
	Lateness, Idle time.Duration
	// Late and Unreadable take the rows that would otherwise stop the run.
	Late, Unreadable Aside
	// KeepsRows says that one of them wants the rows as text.
	KeepsRows bool
	// Resume is where an earlier run left off, or nil.
	Resume *Progress
	// Pause is called often, and only when every result so far has been consumed.
	Pause func(progress func() Progress) error

	// Inputs lists the stream's inputs in the order of Progress.Inputs.
	Inputs []*feed.Source

	late, unreadable int64
}

// An Aside takes a row that is not joined: where it stands, why, and the row as text.
type Aside func(where, reason string, row []byte) error

// Warnings counts the rows that were not joined.
func (c *Control) Warnings() (warnings []string) {
	if c.late > 0 {
		warnings = append(warnings, "late, and so not joined: "+report.Rows(c.late))
	}
	if c.unreadable > 0 {
		warnings = append(warnings, "unreadable, and so not joined: "+report.Rows(c.unreadable))
	}
	return warnings
}

func (c *Control) setAsideUnreadable(where string, err error, row []byte) error {
	if c.Unreadable == nil {
		return feed.Fault(where, err)
	}
	c.unreadable++
	return c.Unreadable(where, err.Error(), row)
}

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

// A lane is one partition of an input, as it is being taken in.
type lane struct {
	*feed.Queue
	PartitionProgress
	source *feed.Source
	side   table.Side

	block *held
	row   int // the next one of block
	// held has every block that has rows which are not gone, and some that have none.
	held []*held
	// backlog has blocks that were read early, so as not to hold up a pipe's writer.
	backlog      []*feed.Block
	backlogBytes int64

	ended     bool
	quietFrom time.Time
	named     bool // as quiet
}

// lanes are all the partitions that a stream reads.
type lanes struct {
	*Control
	run     *flow.Run
	all     []*lane
	arrived chan struct{}
	closed  int64
}

func newLanes(run *flow.Run, c *Control) *lanes {
	l := &lanes{Control: c, run: run, arrived: make(chan struct{}, 1), closed: window.Never}
	if c.Resume != nil {
		l.closed = c.Resume.Closed
	}
	return l
}

func (l *lanes) start(source *feed.Source, side table.Side, wants []table.Want) {
	var saved []PartitionProgress
	for i, input := range l.Inputs {
		if input == source && l.Resume != nil && i < len(l.Resume.Inputs) {
			saved = l.Resume.Inputs[i].Partitions
		}
	}
	for i, q := range source.Start(wants, l.arrived) {
		one := &lane{Queue: q, PartitionProgress: PartitionProgress{Newest: window.Never}, source: source, side: side, quietFrom: time.Now()}
		if l.all = append(l.all, one); i < len(saved) {
			one.PartitionProgress = saved[i]
		}
	}
}

// poll returns the lane's next block if that has arrived.
func (l *lane) poll() (*feed.Block, error) {
	if len(l.backlog) > 0 {
		b := l.backlog[0]
		l.backlog[0], l.backlog, l.backlogBytes = nil, l.backlog[1:], l.backlogBytes-int64(blockBytes+b.Bytes)
		return b, nil
	}
	select {
	case b, open := <-l.Blocks:
		if l.ended = !open; l.ended {
			return nil, l.Err
		}
		l.quietFrom, l.named = time.Now(), false
		return b, nil
	default:
		return nil, nil
	}
}

// relieve reads ahead in the pipes but the quiet one: a writer that feeds both may be stuck on the other.
func (l *lanes) relieve(quiet *lane) {
	for _, one := range l.all {
		for one != quiet && one.IsPipe && len(one.Blocks) > 0 && one.backlogBytes < room(l.run)/4 {
			b := <-one.Blocks
			one.backlog, one.backlogBytes, one.quietFrom = append(one.backlog, b), one.backlogBytes+int64(blockBytes+b.Bytes), time.Now()
		}
	}
}

func (l *lane) errShorter() error {
	return fmt.Errorf("%s no longer has all the rows that the state refers to: start afresh with another --state", l.Name)
}

// tick is how often a stream that waits looks for work, and the least time between rounds that are not full.
const tick = 20 * time.Millisecond

func (l *lanes) wait() error {
	timer := time.NewTimer(tick)
	defer timer.Stop()
	select {
	case <-l.arrived:
	case <-timer.C:
	case <-l.run.Context.Done():
	}
	return context.Cause(l.run.Context)
}

func (l *lanes) pause() error {
	if err := context.Cause(l.run.Context); err != nil {
		return err
	}
	return l.Pause(l.progress)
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
