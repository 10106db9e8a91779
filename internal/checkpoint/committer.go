package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/tenon/tenon/internal/outlet"
	"github.com/tenon/tenon/internal/windowed"
)

// A Committer writes a stream part by part and, if it has a folder for it, keeps its state in step.
type Committer struct {
	ctx    context.Context
	sink   outlet.Sink
	folder *folder // may be nil
	state  *State
	saved  []byte
}

// Open connects to a destination, and settles what a killed run left undone. Without a path, no state is kept.
func Open(ctx context.Context, path string, to outlet.Destination, options outlet.Options) (_ *Committer, err error) {
	c := &Committer{ctx: ctx, state: newState(to.Name() + " as " + options.Extension)}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	if path != "" {
		if options.Resumes, err = c.load(path); err != nil {
			return nil, err
		}
		options.ID = c.state.ID
	}
	if c.sink, err = to.Connect(ctx, options); err != nil {
		return nil, err
	}
	if options.Resumes {
		err = c.recover()
	}
	return c, err
}

func (c *Committer) load(path string) (found bool, err error) {
	if c.folder, err = openFolder(path); err != nil {
		return false, err
	}
	state, err := c.folder.load(current)
	if state == nil {
		return false, err
	}
	if state.Destination != c.state.Destination {
		return false, c.folder.errOtherRequest()
	}
	c.state = state
	return true, nil
}

func (c *Committer) recover() error {
	next, err := c.folder.load(pending)
	if next == nil {
		return err
	}
	committed := false
	if next.ID == c.state.ID {
		if committed, err = c.sink.Recover(c.ctx, next.Receipt); err != nil {
			return err
		}
	}
	if !committed {
		return c.folder.describe(os.Remove(c.folder.file(pending)))
	}
	c.state = next
	return c.folder.rename(pending, current)
}

// State returns where the last run left off.
func (c *Committer) State() *State { return c.state }

// ErrOtherRequest says that the state does not fit the run.
func (c *Committer) ErrOtherRequest() error { return c.folder.errOtherRequest() }

// Adopt checks that the state is that of a request, or makes it so.
func (c *Committer) Adopt(request string) error {
	if c.state.Request != "" && c.state.Request != request {
		return c.folder.errOtherRequest()
	}
	c.state.Request = request
	return c.save(current)
}

func (c *Committer) save(name string) error {
	if c.folder == nil {
		return nil
	}
	text, err := json.Marshal(c.state)
	if err != nil || bytes.Equal(text, c.saved) {
		return err
	}
	c.saved = text
	return c.folder.save(name, text)
}

// Write scans a stream, and commits what it has written at most once in each interval.
func (c *Committer) Write(cutter *outlet.Cutter, control *windowed.Control, asides map[string]*outlet.Aside, interval time.Duration) error {
	defer cutter.Abandon()
	var due time.Time
	var progress func() windowed.Progress
	flush := control.Pause
	control.Pause = func(now func() windowed.Progress) error {
		if progress = now; time.Now().Before(due) {
			return flush(now)
		}
		defer func() { due = time.Now().Add(interval) }()
		if err := c.note(progress, asides); err != nil {
			return err
		}
		if !cutter.HasRows() {
			return c.save(current)
		}
		if err := c.commit(cutter); err != nil {
			return err
		}
		return c.begin(cutter)
	}
	if err := c.begin(cutter); err != nil {
		return err
	}
	if err := cutter.Scan(); err != nil {
		return err
	}
	if err := c.note(progress, asides); err != nil {
		return err
	}
	// A result without rows still has one part, which gives its columns.
	if cutter.HasRows() || c.state.Parts == 0 {
		return c.commit(cutter)
	}
	return c.save(current)
}

func (c *Committer) note(progress func() windowed.Progress, asides map[string]*outlet.Aside) (err error) {
	if c.folder == nil {
		return nil
	}
	// The files of earlier runs stay listed, so that one that is named again keeps its rows.
	if c.state.Progress = new(progress()); c.state.Asides == nil {
		c.state.Asides = map[string]int64{}
	}
	for path, aside := range asides {
		if c.state.Asides[path], err = aside.Sync(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Committer) begin(cutter *outlet.Cutter) error {
	out, err := c.sink.Begin(c.ctx, c.state.Parts+1)
	if err != nil {
		return err
	}
	return cutter.Begin(out)
}

func (c *Committer) commit(cutter *outlet.Cutter) (err error) {
	if err := cutter.End(); err != nil {
		return err
	}
	if c.state.Receipt, err = c.sink.Prepare(c.ctx); err != nil {
		return err
	}
	c.state.Parts++
	if err := c.save(pending); err != nil {
		return err
	}
	if err := c.sink.Commit(c.ctx); err != nil || c.folder == nil {
		return err
	}
	return c.folder.rename(pending, current)
}

// Close drops what is not committed, and unlocks the state.
func (c *Committer) Close() (err error) {
	if c.sink != nil {
		err = c.sink.Close()
	}
	if c.folder != nil {
		err = errors.Join(err, c.folder.lock.Close())
	}
	return err
}
