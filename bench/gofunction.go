package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"time"
)

// A goJob is work in memory that is timed in a child process, where its peak is its own.
type goJob interface {
	// load is not timed.
	load(ctx context.Context, inputs [2]string) error
	// run is timed, and keeps its result until release.
	run(ctx context.Context) error
	release()
	// save writes the result as an Arrow stream, for its checksum.
	save(path string) error
}

// childFlag starts this program as the child that times a goJob.
const childFlag = "-time-go-function"

// A goOrder tells the child which job to run. Both processes know all rows.
type goOrder struct {
	Row, Engine string
	Inputs      [2]string
	Output      string
	Laps        int
}

// goFunction makes a job a contender: a workload's library, or one of its peers.
func goFunction(engine string, job goJob) contender {
	return contender{engine: engine, job: job, selfTimed: true, saves: "arrows",
		command: func(_ *workspace, t task) ([]string, error) {
			self, err := os.Executable()
			if err != nil {
				return nil, err
			}
			order, err := json.Marshal(goOrder{t.name(), engine, t.inputs, t.output, t.laps})
			return []string{self, childFlag, string(order)}, err
		},
	}
}

func obey(ctx context.Context, encoded string) error {
	var order goOrder
	if err := json.Unmarshal([]byte(encoded), &order); err != nil {
		return err
	}
	for _, r := range allRows() {
		for _, c := range append(task{row: r}.contenders(), r.subject()) {
			if r.name() == order.Row && c.engine == order.Engine && c.job != nil {
				return timeJob(ctx, c.job, order)
			}
		}
	}
	return fmt.Errorf("%s has no Go function named %s", order.Row, order.Engine)
}

// timeJob prints laps as collectLaps reads them.
func timeJob(ctx context.Context, job goJob, order goOrder) error {
	if err := job.load(ctx, order.Inputs); err != nil {
		return err
	}
	debug.FreeOSMemory() // The job must not pay to collect what loading left.
	forgetPeak()
	fmt.Println("{}")
	for range order.Laps {
		job.release()
		start := time.Now()
		if err := job.run(ctx); err != nil {
			return err
		}
		if err := json.NewEncoder(os.Stdout).Encode(lap{time.Since(start).Seconds(), ownPeak()}); err != nil {
			return err
		}
	}
	return job.save(order.Output)
}

// forgetPeak makes the peak that of the work, inputs included, and not of loading them. Only Linux can.
func forgetPeak() { _ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) }
