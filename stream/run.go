package stream

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/window"
	"github.com/tenon/tenon/kv"
)

// perWindow applies an operation to the events of each window as it closes.
func perWindow[K comparable, L, R, V any](ctx context.Context, left Input[K, L], right Input[K, R], o Options, op operation[K, L, R, V]) iter.Seq2[Result[K, V], error] {
	return func(yield func(Result[K, V], error) bool) {
		if err := run(ctx, left, right, o, op, yield); err != nil {
			yield(Result[K, V]{}, err)
		}
	}
}

// run returns nil when the inputs have ended or the caller wants no more.
func run[K comparable, L, R, V any](ctx context.Context, left Input[K, L], right Input[K, R], o Options, op operation[K, L, R, V], yield func(Result[K, V], error) bool) error {
	if err := o.check(); err != nil {
		return err
	}
	if left.Read == nil || right.Read == nil {
		return errors.New("an Input has no Read function")
	}
	var readers sync.WaitGroup
	defer readers.Wait()
	reading, cancel := context.WithCancel(ctx)
	defer cancel()

	scheme, ahead, news := o.Windows.scheme, cmp.Or(o.Ahead, defaultAhead), make(chan struct{}, 1)
	c := &clock[K]{scheme, window.NewPanes[K](scheme), window.NewWatermark(scheme, 2, o.Lateness)}
	l := start(reading, &readers, c, Left, left, &queue[K, L]{limit: ahead, news: news})
	r := start(reading, &readers, c, Right, right, &queue[K, R]{limit: ahead, news: news})
	p := pacer{[2]reader{l, r}, c.watermark, news, o.Idle}
	if scheme.IsGlobal() {
		p.idle = time.Nanosecond // Nothing can be late, so neither input need wait for the other.
	}

	var result Result[K, V]
	wanted := true
	results := op(kv.Until2(ctx, l.all), kv.Until2(ctx, r.all))
	give := func(key K, value V) bool {
		if ctx.Err() != nil {
			return false
		}
		result.Key, result.Value = key, value
		wanted = yield(result, nil)
		return wanted
	}
	for c.watermark.Mark() != window.Forever {
		// An input that ends because ctx is done has not ended: ctx is checked before any window is given.
		if err := p.advance(ctx); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		for w, ok := c.panes.Close(c.watermark.Mark()); ok; w, ok = c.panes.Close(c.watermark.Mark()) {
			result.Start, result.End = scheme.Times(w.Span)
			l.gather(w.Panes)
			r.gather(w.Panes)
			if results(give); !wanted {
				return nil
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			l.release(w.Spent)
			r.release(w.Spent)
		}
	}
	return nil
}

// A pacer chooses which side to read. It is always the slower, which is what
// holds the faster one back and makes the results independent of scheduling.
type pacer struct {
	sides     [2]reader
	watermark *window.Watermark
	news      <-chan struct{}
	idle      time.Duration
}

// advance deals with one event, or waits for something to change.
func (p *pacer) advance(ctx context.Context) error {
	for i, side := range p.sides {
		if p.watermark.IsIdle(i) && side.ready() {
			p.watermark.Wake(i)
		}
	}
	slowest, anyActive := p.watermark.Slowest()
	if anyActive && p.sides[slowest].ready() {
		return p.sides[slowest].step()
	}
	// One input's failure must not wait behind the other's silence.
	if anyActive {
		if err := p.sides[1-slowest].failure(); err != nil {
			return err
		}
	}
	var timeout <-chan time.Time
	if anyActive && p.idle > 0 {
		patience := p.idle - time.Since(p.sides[slowest].heard())
		if patience <= 0 {
			p.watermark.Idle(slowest)
			return nil
		}
		timeout = time.After(patience)
	}
	select {
	case <-p.news:
	case <-timeout:
	case <-ctx.Done():
	}
	return nil
}
