package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/failpoint"
	"github.com/tenon/tenon/internal/flow"
)

// A workshop is a folder with two inputs and an older output, which also takes the temporary files.
type workshop struct {
	t   *testing.T
	dir string
}

func newWorkshop(t *testing.T, rows int) workshop {
	t.Helper()
	w := workshop{t, t.TempDir()}
	var left, right strings.Builder
	for row := range rows {
		fmt.Fprintf(&left, "%d,l%d\n", row, row)
		fmt.Fprintf(&right, "%d,r%d\n", row*2, row)
	}
	w.save("l.csv", "k,a\n"+left.String())
	w.save("r.csv", "k,b\n"+right.String())
	return w
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w workshop) save(name, text string) {
	w.t.Helper()
	if err := os.WriteFile(w.path(name), []byte(text), 0o640); err != nil {
		w.t.Fatal(err)
	}
}

func (w workshop) contents() map[string]string {
	w.t.Helper()
	entries, err := os.ReadDir(w.dir)
	files := map[string]string{}
	for _, entry := range entries {
		text, readErr := os.ReadFile(w.path(entry.Name()))
		files[entry.Name()], err = string(text), errors.Join(err, readErr)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return files
}

func (w workshop) spilling() []tenon.RunOption {
	return []tenon.RunOption{tenon.TempDir(w.dir), tenon.WithSwitches(flow.Switches{HeldRows: 25, ChunkBytes: 200})}
}

// checkNoLeaks fails the test if it ends with more goroutines or open files than it had at this call.
func checkNoLeaks(t *testing.T) {
	t.Helper()
	count := func() [2]int {
		files, _ := os.ReadDir("/proc/self/fd") // other systems check goroutines alone
		return [2]int{runtime.NumGoroutine(), len(files)}
	}
	before := count()
	t.Cleanup(func() {
		for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) {
			now := count()
			if now[0] <= before[0] && now[1] <= before[1] {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("goroutines and files went from %v to %v", before, now)
			}
		}
	})
}

func TestEachFileOperationMayFail(t *testing.T) {
	for output, operations := range map[string][]string{
		"out.csv":      {"read", "create", "write", "sync", "rename", "create temporary", "write temporary", "read temporary"},
		"out.parquet":  {"read", "write", "sync", "rename"},
		"out.jsonl.gz": {"write", "sync"},
	} {
		for _, operation := range operations {
			t.Run(output+" "+operation, func(t *testing.T) {
				w := newWorkshop(t, 30)
				w.save(output, "older")
				checkNoLeaks(t)
				n := int64(1)
				for w.failAt(output, operation, n) {
					n++
				}
				if after := w.contents(); n == 1 || len(after) != 3 || after[output] == "older" {
					t.Errorf("after %d failures and a run without one, the folder has %q", n-1, after)
				}
			})
		}
	}
}

// failAt runs a join in which the nth operation of some kind fails, and reports whether there was one.
func (w workshop) failAt(output, operation string, n int64) bool {
	w.t.Helper()
	before, cause := w.contents(), []error{io.ErrShortWrite, syscall.ENOSPC, syscall.EIO}[n%3]
	var count atomic.Int64
	defer failpoint.Set(func(name string) error {
		if name == operation && count.Add(1) == n {
			return cause
		}
		return nil
	})()
	right := tenon.Read("r.csv", pipe{strings.NewReader(before["r.csv"])})
	_, err := tenon.Open(w.path("l.csv")).Join(right, tenon.On("k"), tenon.How(tenon.Full)).WriteFile(w.t.Context(), w.path(output), w.spilling()...)
	if count.Load() < n {
		return false
	}
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), w.dir) && !strings.Contains(err.Error(), "temporary file") {
		w.t.Fatalf("when number %d fails, the error is %v", n, err)
	}
	if after := w.contents(); !maps.Equal(after, before) {
		w.t.Fatalf("when number %d fails, the folder has %q", n, after)
	}
	return true
}

func TestInputThatShrinks(t *testing.T) {
	w := newWorkshop(t, 30000)
	shrink := sync.OnceFunc(func() { w.save("l.csv", "k,a\n") })
	_, err := tenon.Open(w.path("l.csv")).Join(tenon.Open(w.path("r.csv")), tenon.On("k")).
		WriteFile(t.Context(), w.path("out.csv"), tenon.Progress(func(_, _ int64) { shrink() }))
	if err == nil || !strings.Contains(err.Error(), "l.csv: the file became shorter") || len(w.contents()) != 2 {
		t.Errorf("got the error %v and %d files", err, len(w.contents()))
	}
}

func TestReplacementKeepsPermissions(t *testing.T) {
	w := newWorkshop(t, 3)
	older, olderErr := os.Stat(w.path("l.csv"))
	_, writeErr := tenon.Open(w.path("l.csv")).Join(tenon.Open(w.path("r.csv")), tenon.On("k")).WriteFile(t.Context(), w.path("l.csv"))
	newer, newerErr := os.Stat(w.path("l.csv"))
	if err := errors.Join(olderErr, writeErr, newerErr); err != nil {
		t.Fatal(err)
	}
	if newer.Mode() != older.Mode() {
		t.Errorf("the mode went from %v to %v", older.Mode(), newer.Mode())
	}
	checkText(t, "the input that was replaced", w.contents()["l.csv"], "k,a,b\n0,l0,r0\n2,l2,r1\n")
}

func TestCancelAtEachFileOperation(t *testing.T) {
	w := newWorkshop(t, 60)
	checkNoLeaks(t)
	for n := int64(1); ; n += 3 {
		ctx, cancel := context.WithCancel(t.Context())
		var count atomic.Int64
		unset := failpoint.Set(func(name string) error {
			if name != "rename" && count.Add(1) == n {
				cancel()
			}
			return nil
		})
		_, err := tenon.Open(w.path("l.csv")).Join(tenon.Open(w.path("r.csv")), tenon.On("k")).WriteFile(ctx, w.path("out.csv"), w.spilling()...)
		unset()
		if cancel(); count.Load() < n {
			return
		}
		if !errors.Is(err, context.Canceled) || len(w.contents()) != 2 {
			t.Fatalf("cancelled at operation %d: got the error %v and %d files", n, err, len(w.contents()))
		}
	}
}

// cancelOnWrite cancels a join once it has begun to write.
type cancelOnWrite struct{ cancel func() }

func (c cancelOnWrite) Write(p []byte) (int, error) {
	c.cancel()
	return len(p), nil
}

func TestCancelStopsAHugeResult(t *testing.T) {
	w := newWorkshop(t, 200000)
	checkNoLeaks(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := tenon.Open(w.path("l.csv")).Join(tenon.Open(w.path("r.csv")), tenon.How(tenon.Cross)).Write(ctx, cancelOnWrite{cancel})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCancelLeavesASilentPipe(t *testing.T) {
	silent, never, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = silent.Close(), never.Close() })
	if runtime.GOOS != "windows" { // there a pipe's read cannot be ended
		checkNoLeaks(t)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := tenon.Read("pipe", silent).Write(ctx, io.Discard); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestOneTableOnManyGoroutines(t *testing.T) {
	w := newWorkshop(t, 300)
	joined := tenon.Open(w.path("l.csv")).Join(tenon.Read("r", strings.NewReader(w.contents()["r.csv"])), tenon.On("k"), tenon.How(tenon.Full))
	want, _ := written(t, joined)
	checkNoLeaks(t)
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			var out strings.Builder
			if _, err := joined.Write(t.Context(), &out, w.spilling()[:1+i%2]...); err != nil || out.String() != want {
				t.Errorf("got the error %v, and %d bytes for %d", err, out.Len(), len(want))
			}
		})
	}
	group.Wait()
}

func TestASpillNamesTheRowsThatMemoryDoes(t *testing.T) {
	w := newWorkshop(t, 300)
	w.save("twice.csv", w.contents()["r.csv"]+"598,x\n40,x\n8,x\n200,x\n100,x\n")
	left, right, twice := tenon.Open(w.path("l.csv")), tenon.Open(w.path("r.csv")), tenon.Open(w.path("twice.csv"))
	for name, broken := range map[string]*tenon.Table{
		"unmatched left":  left.Join(right, tenon.On("k"), tenon.RequireMatch(tenon.LeftSide)),
		"unmatched right": left.Join(right, tenon.On("k"), tenon.RequireMatch(tenon.RightSide)),
		"repeated right":  left.Join(twice, tenon.On("k"), tenon.Expect(tenon.ManyToOne)),
		"repeated left":   twice.Join(left, tenon.On("k"), tenon.Expect(tenon.OneToMany)),
		"conflict":        right.Update(twice, tenon.On("k")),
	} {
		_, want := broken.Write(t.Context(), io.Discard)
		_, got := broken.Write(t.Context(), io.Discard, tenon.TempDir(w.dir), tenon.WithSwitches(flow.Switches{HeldRows: 25}))
		if !errors.Is(got, tenon.ErrExpectation) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s gives\n%v\nwant\n%v", name, got, want)
		}
	}
}
