package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// A lap is one timed run.
type lap struct {
	Seconds   float64 `json:"seconds"`
	PeakBytes int64   `json:"peak_bytes"`
}

var errAbandoned = errors.New("abandoned as too slow")

// timeProcess times a process from start to exit.
func timeProcess(ctx context.Context, argv []string, limit time.Duration) ([]lap, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errAbandoned)
	defer cancel()
	cmd, explain := command(ctx, argv)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, explain(err)
	}
	return []lap{{time.Since(start).Seconds(), peakOf(cmd.ProcessState)}}, nil
}

// collectLaps runs a process that times itself. It prints an empty lap when it
// is set up, then count laps, each of which has the limit to arrive.
func collectLaps(ctx context.Context, argv []string, count int, limit time.Duration) ([]lap, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd, explain := command(ctx, argv)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	laps, readErr := readLaps(stdout, count, limit, func() { cancel(errAbandoned) })
	if err := errors.Join(cmd.Wait(), readErr); err != nil {
		return nil, explain(err)
	}
	return laps, nil
}

func readLaps(from io.Reader, count int, limit time.Duration, abandon func()) ([]lap, error) {
	lines := json.NewDecoder(from)
	if err := lines.Decode(new(lap)); err != nil {
		return nil, err
	}
	laps := make([]lap, count)
	for i := range laps {
		timer := time.AfterFunc(limit, abandon)
		err := lines.Decode(&laps[i])
		timer.Stop()
		if err != nil {
			return nil, err
		}
	}
	return laps, nil
}

// outputOf runs a process that is not timed.
func outputOf(ctx context.Context, argv ...string) (string, error) {
	cmd, explain := command(ctx, argv)
	out, err := cmd.Output()
	if err != nil {
		return "", explain(err)
	}
	return strings.TrimSpace(string(out)), nil
}

// command prepares a process, and a function that turns its failure into what it last said.
func command(ctx context.Context, argv []string) (*exec.Cmd, func(error) error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stderr = &stderr
	return cmd, func(err error) error {
		if cause := context.Cause(ctx); cause != nil {
			return cause
		}
		if said := gist(stderr.String()); said != "" {
			return fmt.Errorf("%s (%s)", said, cmd.ProcessState)
		}
		return err
	}
}

// gist is the first line of an error message that is not part of a Python traceback.
func gist(message string) string {
	if _, traceback, found := strings.Cut(message, "Traceback (most recent call last):\n"); found {
		message = traceback
	}
	for line := range strings.Lines(message) {
		if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "#") && strings.TrimSpace(line) != "" {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
