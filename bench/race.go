package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// patience ends a run that has no rival yet to be measured against.
	patience = 10 * time.Minute
	// sizeGrace lets each engine finish one Parquet file although it has lost, since the smallest sets the size goal.
	sizeGrace = 4
	// lapSlack covers the delay between a lap's end and its line arriving.
	lapSlack = 20 * time.Millisecond
)

// An entrant is a contender at work on a task, with the laps it has run.
type entrant struct {
	contender
	task    task
	failure error
	timing
}

// enter gives the contender an output file of its own.
func (w *workspace) enter(c contender, t task) *entrant {
	w.entrants++
	t.output = filepath.Join(w.results, fmt.Sprintf("result%d.%s", w.entrants, cmp.Or(c.saves, t.out)))
	return &entrant{contender: c, task: t, timing: timing{Engine: c.engine, Mode: c.mode}}
}

// run starts one process, after deleting what the last one wrote.
func (e *entrant) run(ctx context.Context, w *workspace, limit time.Duration) error {
	e.discardOutput()
	argv, err := e.command(w, e.task)
	if err != nil {
		return err
	}
	if err := warm(e.task); err != nil {
		return err
	}
	var laps []lap
	if e.selfTimed {
		laps, err = collectLaps(ctx, argv, e.task.laps, limit)
	} else {
		laps, err = timeProcess(ctx, argv, limit)
	}
	if err != nil {
		return err
	}
	e.add(laps)
	written, err := os.Stat(e.task.output)
	if err != nil {
		return err
	}
	e.OutputBytes = written.Size()
	return nil
}

func (e *entrant) discardOutput() {
	if err := errors.Join(os.RemoveAll(e.task.output), os.RemoveAll(e.task.spill)); err != nil {
		log.Print(err)
	}
}

// A field is what a row's peers achieved. It is what -reuse-peers keeps.
type field struct {
	Fastest       timing   `json:"fastest"`
	Digest        digest   `json:"digest"`
	SmallestBytes int64    `json:"smallest_output_bytes"`
	Trials        []string `json:"trials"`
	Failures      []string `json:"failures,omitempty"`
}

// race tries each mode once, abandoning it when it falls behind, and returns the winner.
func (w *workspace) race(ctx context.Context, t task, modes []contender, f *field) (*entrant, error) {
	var best *entrant
	finished := map[string]bool{}
	for _, c := range modes {
		limit := patience
		if best != nil {
			limit = best.slowest() + lapSlack
			if t.comparesSize() && !finished[c.engine] {
				limit *= sizeGrace
			}
		}
		e := w.enter(c, t)
		err := e.run(ctx, w, limit)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		w.record(f, "", e, err)
		if err != nil {
			e.discardOutput()
			continue
		}
		finished[c.engine] = true
		f.SmallestBytes = min(cmp.Or(f.SmallestBytes, e.OutputBytes), e.OutputBytes)
		if best == nil || e.Median < best.Median {
			best, e = e, best
		}
		if e != nil {
			e.discardOutput()
		}
	}
	if best == nil {
		return nil, fmt.Errorf("no peer finished: %s", strings.Join(f.Failures, "; "))
	}
	return best, nil
}

func (t task) contenders() []contender {
	var all []contender
	for _, modes := range t.peers {
		all = append(all, modes(t)...)
	}
	return all
}

func (w *workspace) record(f *field, stage string, e *entrant, err error) {
	outcome := seconds(e.Median)
	if err != nil {
		outcome = err.Error()
	}
	trial := fmt.Sprintf("%s%s: %s", stage, e.contender, outcome)
	f.Trials = append(f.Trials, trial)
	if err != nil && !errors.Is(err, errAbandoned) {
		f.Failures = append(f.Failures, trial)
	}
	if w.logTrials {
		log.Printf("%s: %s", e.task.name(), trial)
	}
}
