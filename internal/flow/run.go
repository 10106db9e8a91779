// Package flow runs a job as a sequence of small tasks on a few workers, and
// lets each task take its turn for the one step that must happen in order.
package flow

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/internal/mem"
)

// Settings are the resources a run may use. The zero value picks defaults.
type Settings struct {
	Threads int
	// Memory is the limit in bytes.
	Memory  int64
	TempDir string
	// Progress, if set, is told of every stretch of input read. Workers call it concurrently.
	Progress func(bytes int64)
	// Notice, if set, is told at once of something that the user should not have to wait for, such as that the work will be long.
	Notice   func(message string)
	Switches Switches
}

const (
	// MinMemory is the lowest limit that can be kept.
	MinMemory    = 64_000_000
	threadMemory = 32 << 20
	// ProgramBytes is what the program itself takes.
	ProgramBytes = 20 << 20
)

// Switches force rare paths on small data. Only tests set them.
type Switches struct {
	// BatchRows caps the rows of a batch.
	BatchRows int
	// ChunkBytes is the size of the pieces that text files are read in.
	ChunkBytes int
	// HeldRows is the most rows that fit in memory.
	HeldRows int
	// Collide gives every key the same hash and turns direct indexing off.
	Collide bool
	// Cluster copies the right rows into groups whenever that is possible.
	Cluster bool
	// Build names the side that is read first.
	Build Build
	// Algorithm, if set, names the only index that a condition may use where it could choose.
	Algorithm string
}

// Build says which input of a join is indexed first.
type Build int

// The choices of Build.
const (
	BuildSmaller Build = iota
	BuildLeft
	BuildRight
)

// A Run is one execution of a job, from the first read to the last write.
type Run struct {
	Settings
	Context context.Context
	Pool    *mem.Pool

	schedules atomic.Int64
	// occupied counts the workers that are neither waiting for their turn nor finished.
	occupied atomic.Int32
	mu       sync.Mutex
	idle     [][]*mem.Arena // arenas of workers that have ended, for the next ones
}

// Do runs job and frees its memory.
func Do(ctx context.Context, settings Settings, job func(*Run) error) error {
	if settings.Threads <= 0 {
		settings.Threads = runtime.GOMAXPROCS(0)
	}
	if settings.Memory == 0 {
		settings.Memory = max(mem.Available()/4*3, MinMemory)
	}
	// Each thread has batches in flight.
	settings.Threads = min(settings.Threads, int(max(2, settings.Memory/threadMemory)))
	run := &Run{Settings: settings, Context: ctx, Pool: mem.NewPool()}
	run.Pool.TightenAt(settings.Memory - ProgramBytes - settings.Memory/8)
	defer run.Pool.Close()
	run.Pool.AllowWaste(settings.Memory / 32)
	return Guard(func() error { return job(run) })
}

// Guard calls f and turns a panic into an error: decoders panic on corrupt
// files, and a library must not take its caller down.
func Guard(f func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *mem.ExhaustedError:
			err = cause
		default:
			stack := make([]byte, 4096)
			err = &PanicError{Cause: fmt.Sprint(cause), Stack: string(stack[:runtime.Stack(stack, false)])}
		}
	}()
	return f()
}

// A PanicError is a panic that Guard caught.
type PanicError struct{ Cause, Stack string }

func (e *PanicError) Error() string { return e.Cause }

// ErrEnough is what a consumer returns to end a scan early. It is not a failure.
var ErrEnough = errors.New("no more rows are needed")

// BatchRows returns preferred, unless memory is short or a test asks for smaller batches.
func (r *Run) BatchRows(preferred int) int {
	if r.Switches.BatchRows > 0 {
		return min(preferred, r.Switches.BatchRows)
	}
	const usualRowBytes = 128
	return min(preferred, r.BatchBytes()/usualRowBytes)
}

// BatchBytes is the most input that one batch should hold.
func (r *Run) BatchBytes() int { return int(min(r.Memory/int64(32*r.Threads), 1<<30)) }

// Advance reports that some bytes of input have been read.
func (r *Run) Advance(bytes int64) {
	if r.Progress != nil {
		r.Progress(bytes)
	}
}

// A Task is one unit of work, such as reading and joining one chunk of a file.
type Task func(*Worker) error

// Each runs the tasks that next returns, in parallel, until it returns nil.
// Calls to next never overlap, and their order is the order of the tasks'
// turns. Of several errors the earliest task's is returned.
func (r *Run) Each(next func() (Task, error)) error {
	s := newSchedule(r, next)
	r.occupied.Add(1)
	s.work(0)
	s.helpers.Wait()
	return s.err
}

// Ranges runs task over [0, n) in parallel, at most step at a time.
func (r *Run) Ranges(n, step int, task func(w *Worker, from, to int) error) error {
	at := 0
	return r.Each(func() (Task, error) {
		if at >= n {
			return nil, nil
		}
		from, to := at, min(at+step, n)
		at = to
		return func(w *Worker) error { return task(w, from, to) }, nil
	})
}

// Trim frees the arenas of workers that have ended, if they take much of the memory.
func (r *Run) Trim() {
	r.mu.Lock()
	defer r.mu.Unlock()
	arenas, size := slices.Concat(r.idle...), 0
	for _, a := range arenas {
		size += a.Capacity()
	}
	if int64(size) > r.Memory/8 {
		for _, a := range arenas {
			a.Drop()
		}
	}
}

func (r *Run) borrowArenas() (arenas []*mem.Arena) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.idle) - 1; last >= 0 {
		arenas, r.idle = r.idle[last], r.idle[:last]
	}
	return arenas
}

func (r *Run) returnArenas(arenas []*mem.Arena) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, arenas)
}
