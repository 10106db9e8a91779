package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// A report is one run of the program, as -json writes it.
type report struct {
	Machine string   `json:"machine"`
	Peers   string   `json:"peers"`
	Seed    uint64   `json:"seed"`
	Scale   float64  `json:"scale"`
	Runs    int      `json:"runs"`
	Results []result `json:"results"`
}

const tableHead = `| Row | N | tenon | Peak | Fastest peer | Time | Peak | Ratio | Goal | Size | Scaling | Verdict |
|---|--:|--:|--:|---|--:|--:|--:|--:|--:|--:|---|`

// report prints each row as it is measured. It fails if a row did, but not for a missed goal.
func (w *workspace) report(ctx context.Context, rows []row) error {
	rep := report{
		Machine: fmt.Sprintf("%d cores, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version()),
		Peers:   w.versions, Seed: w.seed, Scale: w.scale, Runs: w.runs,
	}
	fmt.Printf("%s. %s. Seed %d, scale %g, median of %d.\n\n%s\n", rep.Machine, rep.Peers, rep.Seed, rep.Scale, rep.Runs, tableHead)
	for _, r := range rows {
		res := w.measure(ctx, r)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		fmt.Println(res.line())
		rep.Results = append(rep.Results, res)
		if w.json != "" {
			if err := writeJSON(w.json, &rep); err != nil {
				return err
			}
		}
	}
	notes, failed := rep.notes()
	fmt.Print(notes)
	if failed > 0 {
		return fmt.Errorf("%d of %d rows failed", failed, len(rows))
	}
	return nil
}

func (res *result) line() string {
	fastest := res.Peers.Fastest
	peer := contender{engine: fastest.Engine, mode: fastest.Mode}.String()
	if res.PeersReused {
		peer += " †"
	}
	cells := []string{
		res.Row, strconv.Itoa(res.N),
		seconds(res.Tenon.Median), megabytes(res.Tenon.PeakBytes),
		peer, seconds(fastest.Median), megabytes(fastest.PeakBytes),
		figure("%.2f×", res.Ratio), figure("%g×", res.Goal), figure("%.2f", res.SizeRatio), figure("%.1f", res.Scaling),
		strings.NewReplacer("|", `\|`, "\n", " ").Replace(res.verdict()),
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

// notes is the text under the table.
func (rep *report) notes() (text string, failed int) {
	var met int
	var reused, warnings string
	for _, res := range rep.Results {
		if res.Failure != "" {
			failed++
		} else if len(res.Missed) == 0 {
			met++
		}
		if res.PeersReused {
			reused = "\n† Reused from an earlier run, not measured in turn with tenon.\n"
		}
		if res.Stolen > noisySteal {
			warnings += fmt.Sprintf("\nIn %s the machine's host took %.0f%% of the processor time, so its figures are unsteady.\n", res.Row, 100*res.Stolen)
		}
		for _, failure := range res.Peers.Failures {
			warnings += fmt.Sprintf("\nIn %s a peer's mode failed. %s\n", res.Row, failure)
		}
	}
	text = fmt.Sprintf("\nGoals met in %d of %d rows. Size is tenon's Parquet output over the smallest peer's (at most %g). "+
		"Scaling is tenon's time over its time at a tenth of N (at most %d).\n", met, len(rep.Results), sizeGoal, scalingGoal)
	return text + reused + warnings, failed
}

// figure leaves the cell empty where nothing was measured.
func figure(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func seconds(s float64) string {
	if s < 0.1 {
		return figure("%.1f ms", s*1000)
	}
	return figure("%.2f s", s)
}

func megabytes(bytes int64) string { return figure("%.0f MB", float64(bytes)/megabyte) }

func writeJSON[T report | field](path string, value *T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o644)
}
