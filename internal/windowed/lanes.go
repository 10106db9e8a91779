package windowed

import (
	"context"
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

func (l *lanes) start(source *feed.Source, side table.Side, scan table.Scan) {
	var saved []PartitionProgress
	for i, input := range l.Inputs {
		if input == source && l.Resume != nil && i < len(l.Resume.Inputs) {
			saved = l.Resume.Inputs[i].Partitions
		}
	}
	for i, q := range source.Start(scan, l.arrived) {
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
