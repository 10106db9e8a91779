package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const (
	// longRun, in seconds, is so long that noise cannot matter, and is not repeated.
	longRun = 20
	// startUpRuns multiplies -runs where a run takes milliseconds.
	startUpRuns = 10
)

// measure runs one row. A failure is part of the result, so that the table goes on.
func (w *workspace) measure(ctx context.Context, r row) result {
	res := result{Row: r.name(), Goal: r.goal}
	stolen := watchSteal()
	if err := w.compete(ctx, r, &res); err != nil {
		res.Failure = err.Error()
	}
	res.Stolen = stolen()
	res.judge(r)
	return res
}

// compete finds the fastest peer, runs it and tenon in turn, and compares their results.
func (w *workspace) compete(ctx context.Context, r row, res *result) error {
	t, err := w.taskFor(ctx, r, w.scale)
	if err != nil {
		return err
	}
	res.N = t.n
	tenon := w.enter(r.subject(), t)
	defer tenon.discardOutput()
	if res.PeersReused = w.reusePeers && w.loadField(t, &res.Peers); !res.PeersReused {
		if err := w.runPeers(ctx, r, tenon, &res.Peers); err != nil {
			return err
		}
	}
	if err := w.finish(ctx, tenon); err != nil {
		return err
	}
	res.Tenon = tenon.timing
	got, err := w.digestOf(ctx, tenon.task.output, res.Peers.Digest.Kinds)
	if err != nil {
		return fmt.Errorf("reading tenon's result: %w", err)
	}
	if err := got.mustEqual(res.Peers.Digest); err != nil {
		return err
	}
	if w.checksScaling(r) {
		res.TenthSeconds, err = w.timeTenth(ctx, r)
	}
	return err
}

// runPeers gives tenon a turn before each repeat of the winner, so that a drift in the machine's speed meets both.
func (w *workspace) runPeers(ctx context.Context, r row, tenon *entrant, f *field) error {
	modes, err := w.finalists(ctx, tenon.task, r, f)
	if err != nil {
		return err
	}
	winner, err := w.race(ctx, tenon.task, modes, f)
	if err != nil {
		return err
	}
	defer winner.discardOutput()
	for w.needsLaps(winner) {
		if w.needsLaps(tenon) {
			tenon.failure = tenon.run(ctx, w, patience) // The peer's figures are wanted even so.
		}
		if err := winner.run(ctx, w, patience); err != nil {
			return fmt.Errorf("%s: %w", winner.contender, err)
		}
	}
	f.Fastest = winner.timing
	if f.Digest, err = w.digestOf(ctx, winner.task.output, nil); err != nil {
		return fmt.Errorf("reading the result of %s: %w", winner.contender, err)
	}
	return w.saveField(tenon.task, f)
}

func (w *workspace) needsLaps(e *entrant) bool {
	wanted := w.runs
	if e.task.fixedSize {
		wanted *= startUpRuns
	}
	return e.failure == nil && len(e.Seconds) < wanted && e.Median < longRun
}

func (w *workspace) finish(ctx context.Context, e *entrant) error {
	for w.needsLaps(e) {
		e.failure = e.run(ctx, w, patience)
	}
	return e.failure
}

func (w *workspace) checksScaling(r row) bool { return w.scaling && !r.inMemory && !r.fixedSize }

func (w *workspace) timeTenth(ctx context.Context, r row) (float64, error) {
	t, err := w.taskFor(ctx, r, w.scale/10)
	if err != nil {
		return 0, err
	}
	tenon := w.enter(r.subject(), t)
	defer tenon.discardOutput()
	err = w.finish(ctx, tenon)
	return tenon.Median, err
}

// warm reads the inputs, so that no engine pays for the disk. Some systems drop idle pages within seconds.
func warm(t task) error {
	for _, path := range t.inputs {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// A digest identifies a result whatever its row order. python/digest.py makes it.
type digest struct {
	Rows     int64    `json:"rows"`
	Checksum string   `json:"checksum"`
	Kinds    []string `json:"kinds"`
}

func (w *workspace) digestOf(ctx context.Context, path string, kinds []string) (digest, error) {
	var d digest
	out, err := outputOf(ctx, w.pythonCommand("digest.py", slices.Concat([]string{path}, kinds)...)...)
	if err != nil {
		return d, err
	}
	err = json.Unmarshal([]byte(out), &d)
	return d, err
}

func (d digest) mustEqual(peer digest) error {
	if d.Rows != peer.Rows {
		return fmt.Errorf("results differ: %d rows, and the peer has %d", d.Rows, peer.Rows)
	}
	if d.Checksum != peer.Checksum {
		return fmt.Errorf("results differ: the same %d rows by count, but not by value", d.Rows)
	}
	return nil
}

// fieldPath depends on all that would make kept figures stale.
func (w *workspace) fieldPath(t task) string {
	key := sha256.Sum256(fmt.Append(nil, t.name(), t.inputs, t.args, t.contenders(), w.versions, w.out, runtime.NumCPU()))
	return filepath.Join(w.work, "peers", fmt.Sprintf("%x.json", key[:8]))
}

func (w *workspace) loadField(t task, f *field) bool {
	kept, err := os.ReadFile(w.fieldPath(t))
	return err == nil && json.Unmarshal(kept, f) == nil
}

func (w *workspace) saveField(t task, f *field) error {
	return writeJSON(w.fieldPath(t), f)
}
