package windowed

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

const (
	// roundRows is how many rows make a round worth its fixed costs.
	roundRows    = 1 << 16
	collectEvery = 256
)

// room is how much a stream may hold. The join of a round needs the rest.
func room(run *flow.Run) int64 { return run.Memory / 2 }

// A Stream is a Join whose results come as the watermark passes them. It is scanned once.
type Stream struct {
	*Join
	control *Control
	sources [2]*feed.Source
	tally   tally
}

// NewStream is New for inputs that may never end.
func NewStream(p *plan.Plan, timing Timing, sources [2]*feed.Source, control *Control) (*Stream, error) {
	if timing.Within != nil && (p.Guards.AtMostOne[table.Left] || p.Guards.AllMatch[table.Right] && p.Kind.Filters()) {
		return nil, fault.Request("with --within, a stream cannot check that guard on its right rows: use --window, or leave the guard out")
	}
	unlimited := *p
	unlimited.Guards.MaxRows, unlimited.Endless = nil, true
	j, err := New(&unlimited, timing, [2]table.Source{sources[table.Left], sources[table.Right]})
	if err != nil {
		return nil, err
	}
	return &Stream{Join: j, control: control, sources: sources, tally: tally{limit: p.Guards.MaxRows}}, nil
}

// Report adds up the rounds so far.
func (s *Stream) Report() report.Report { return s.tally.report(s.plan, s.sources) }

// A store holds rows until their results are final.
type store interface {
	add(side table.Side, h *held, row int)
	// collect gets ahead with what release will do, while the rows are in the cache.
	collect(mark int64) (full bool)
	// rehearse runs every join that release will.
	rehearse() error
	// release writes the results that are final at mark, and lets go of the rows that it can.
	release(mark int64) error
}

// An execution is the scan of a Stream.
type execution struct {
	*Stream
	*lanes
	scan    table.Scan
	consume table.Consumer
	store   store
	arena   *mem.Arena
	// watermark follows the rows, and floor stands where an earlier run had closed windows.
	watermark, floor *window.Watermark
	asideSlots       [2]int

	blocks, bytes int64
	// pending counts the rows since the last round, and carried those that the next will join again.
	pending, carried int
	nextRound        time.Time
}

// Scan always takes the next row of the slowest partition. That holds the fewest
// rows, and finds the same rows late however the inputs' arrivals interleave.
func (s *Stream) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	if scan.Again {
		return fault.Request("a step after a stream's window cannot look at its rows twice: join on keys there, or give the columns of its condition a --type")
	}
	e := &execution{Stream: s, lanes: newLanes(run, s.control), scan: scan, consume: s.tally.counting(consume), arena: mem.NewArena(run.Pool)}
	if err := e.begin(); err != nil {
		return err
	}
	for e.watermark.Mark() != window.Forever {
		var err error
		if i, ok := e.watermark.Slowest(); !ok {
			if err = e.attend(); err == nil {
				err = e.wait()
			}
		} else if l := e.all[i]; l.block != nil && l.row < l.block.Rows {
			err = e.take(i, l)
		} else {
			err = e.refill(i, l)
		}
		if err != nil {
			return err
		}
	}
	if err := e.round(); err != nil {
		return err
	}
	return e.pause()
}

func (e *execution) begin() error {
	if e.store = newPanes(e); e.timing.Within != nil {
		e.store = newBand(e)
	}
	if err := e.rehearse(e.run, e.store.rehearse); err != nil {
		return err
	}
	for _, s := range e.sides {
		if e.KeepsRows {
			e.asideSlots[s.which] = s.slot(table.Spelled(s.Describe().Schema, json.Speller{}))
		}
		e.start(e.sources[s.which], s.which, table.Scan{Wants: s.kept})
	}
	e.watermark, e.floor = window.NewWatermark(e.timing.scheme, len(e.all), e.Lateness), window.NewWatermark(e.timing.scheme, 1, 0)
	e.floor.Observe(0, e.closed)
	for i, l := range e.all {
		if err := e.replay(l); err != nil {
			return err
		}
		e.watermark.Observe(i, l.Newest)
	}
	return nil
}

func (e *execution) newRounds() [2]round {
	return [2]round{{side: e.sides[table.Left]}, {side: e.sides[table.Right]}}
}

func (e *execution) setRounds(rounds *[2]round) {
	for i, s := range e.sides {
		s.rows = &rounds[i]
	}
}

func (e *execution) admit(l *lane, row int) {
	l.block.states[row] = waiting
	l.block.live++
	e.pending++
	e.store.add(l.side, l.block, row)
}

func (e *execution) take(i int, l *lane) error {
	h, row := l.block, l.row
	t := h.times[row]
	l.row, l.Taken, l.From = row+1, h.Number(row), h.Start
	if t == noTime {
		return e.failing(e.setAsideUnreadable(h.Where(row), h.faults[row], e.asText(l, row)))
	}
	admitting, late := e.watermark.Late(t)
	if !late && t < e.closed {
		_, late = e.floor.Late(t)
	}
	if late {
		return e.failing(e.setAsideLate(l, row, admitting))
	}
	e.admit(l, row)
	if t > l.Newest {
		l.Newest = t
		e.watermark.Observe(i, t)
	}
	if e.pending%collectEvery == 0 {
		if e.store.collect(e.watermark.Mark()) {
			return e.round()
		}
	}
	return nil
}

// failing writes the results that were final before a row stopped the run.
func (e *execution) failing(err error) error {
	if err != nil {
		return errors.Join(err, e.round())
	}
	return nil
}

func (e *execution) asText(l *lane, row int) []byte {
	if l.block.Unreadable != nil || !e.KeepsRows {
		return l.block.Record
	}
	return slices.Concat([]byte("{"), vector.ToText(e.arena, l.block.Vectors[e.asideSlots[l.side]]).At(row), []byte("}"))
}

func (e *execution) setAsideLate(l *lane, row int, admitting time.Duration) error {
	remedy := fmt.Sprintf("--lateness %v would have admitted it", admitting)
	if admitting == 0 {
		remedy = "its results were written while the inputs were quiet, or by an earlier run"
	}
	if e.Late != nil {
		e.late++
		return e.Late(l.block.Where(row), "late: "+remedy, e.asText(l, row))
	}
	return fault.Expectation("%s: the row at %s is late: %s; --late FILE saves such rows, and --late drop counts them",
		l.block.Where(row), time.Unix(0, l.block.times[row]).UTC().Format(time.RFC3339Nano), remedy)
}

func (e *execution) nextBlock(l *lane) (found bool, _ error) {
	b, err := l.poll()
	if b == nil {
		return false, err
	}
	if l.block != nil {
		l.block.isRead = true
		e.letGo(l.block, 1)
	}
	e.arena.Reset()
	h := e.sides[l.side].hold(e.arena, b, e.blocks)
	e.blocks, e.bytes = e.blocks+1, e.bytes+h.size
	if len(l.held) == cap(l.held) {
		l.prune()
		l.held = slices.Grow(l.held, len(l.held))
	}
	l.block, l.row, l.held = h, 0, append(l.held, h)
	return true, nil
}

func (l *lane) prune() { l.held = slices.DeleteFunc(l.held, func(h *held) bool { return h.live == 0 }) }

// refill gets the slowest partition its next block, or waits a little for it.
func (e *execution) refill(i int, l *lane) error {
	if err := e.attend(); err != nil {
		return err
	}
	found, err := e.nextBlock(l)
	switch quiet := time.Since(l.quietFrom); {
	case found || err != nil:
		return e.failing(err)
	case l.ended:
		e.watermark.End(i)
		return nil
	case l.Live && e.Idle > 0 && quiet >= e.Idle:
		e.watermark.Idle(i)
		return nil
	case l.Live && e.Idle == 0 && quiet >= feed.Patience && !l.named && e.run.Notice != nil && e.holdsRows():
		l.named = true
		e.run.Notice(fmt.Sprintf("%s has been quiet for %v and holds the results back; --idle 1m goes on without it after a minute", l.Name, quiet.Round(time.Second)))
	case quiet > 10*tick:
		e.relieve(l)
	}
	return e.wait()
}

func (e *execution) holdsRows() bool {
	return slices.ContainsFunc(e.all, func(l *lane) bool {
		return len(l.Blocks)+len(l.backlog) > 0 || slices.ContainsFunc(l.held, func(h *held) bool { return h.live > 1 || h.live > 0 && h != l.block })
	})
}

// attend does what is due between blocks: it wakes idle partitions, has a round, and lets the results be committed.
func (e *execution) attend() error {
	live := false
	for i, l := range e.all {
		if live = live || l.Live; e.watermark.IsIdle(i) {
			if found, err := e.nextBlock(l); err != nil {
				return err
			} else if found {
				e.watermark.Wake(i)
			} else if l.ended {
				e.watermark.End(i)
			}
		}
	}
	if e.pending >= max(e.run.BatchRows(roundRows), e.carried) || e.bytes > room(e.run) || live && time.Now().After(e.nextRound) {
		if err := e.round(); err != nil {
			return err
		}
	}
	if e.bytes > room(e.run) {
		return fmt.Errorf("the rows of the open windows outgrew %d MB, half of the memory limit: raise --memory, or shorten the window or --lateness", room(e.run)/1e6)
	}
	return e.pause()
}

func (e *execution) round() error {
	mark, start := e.watermark.Mark(), time.Now()
	if mark <= e.closed {
		return nil
	}
	err := e.store.release(mark)
	e.closed, e.pending, e.nextRound = mark, 0, time.Now().Add(max(tick, time.Since(start)))
	return err
}
