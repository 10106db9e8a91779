package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The goals that hold for every row they apply to.
const (
	sizeGoal    = 1.15 // Parquet output, against the smallest peer's
	scalingGoal = 13   // time for ten times the rows
	peakGoal    = 1.25 // peak memory, against the stated limit
)

const megabyte = 1e6

// A timing sums up the laps of one engine in one mode.
type timing struct {
	Engine      string    `json:"engine"`
	Mode        string    `json:"mode,omitempty"`
	Seconds     []float64 `json:"seconds"`
	Median      float64   `json:"median_seconds"`
	PeakBytes   int64     `json:"peak_bytes"`
	OutputBytes int64     `json:"output_bytes"`
}

func (t *timing) add(laps []lap) {
	for _, l := range laps {
		t.Seconds = append(t.Seconds, l.Seconds)
		t.PeakBytes = max(t.PeakBytes, l.PeakBytes)
	}
	sorted := slices.Sorted(slices.Values(t.Seconds))
	t.Median = (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (t *timing) slowest() time.Duration {
	return time.Duration(slices.Max(t.Seconds) * float64(time.Second))
}

// A result is one row, measured and judged.
type result struct {
	Row          string  `json:"row"`
	N            int     `json:"n"`
	Tenon        timing  `json:"tenon,omitzero"`
	TenthSeconds float64 `json:"tenth_size_seconds,omitempty"`
	Peers        field   `json:"peers"`
	PeersReused  bool    `json:"peers_reused"`
	Stolen       float64 `json:"stolen_share"`

	Goal      float64  `json:"goal"`
	Ratio     float64  `json:"ratio,omitempty"`
	SizeRatio float64  `json:"size_ratio,omitempty"`
	Scaling   float64  `json:"scaling,omitempty"`
	Missed    []string `json:"missed,omitempty"`
	Failure   string   `json:"failure,omitempty"`
}

func (r row) comparesSize() bool { return !r.inMemory && strings.HasSuffix(r.out, "parquet") }

// judge works out the ratios and lists the goals missed. A wrong result gets no ratio.
func (res *result) judge(r row) {
	if res.Failure != "" {
		return
	}
	res.Ratio = res.Peers.Fastest.Median / res.Tenon.Median
	if r.comparesSize() {
		res.SizeRatio = float64(res.Tenon.OutputBytes) / float64(res.Peers.SmallestBytes)
	}
	if res.TenthSeconds > 0 {
		res.Scaling = res.Tenon.Median / res.TenthSeconds
	}
	res.missIf(res.Ratio < res.Goal, "speed")
	res.missIf(res.SizeRatio > sizeGoal, "size")
	res.missIf(res.Scaling > scalingGoal, "scaling")
	res.missIf(r.memoryMB > 0 && float64(res.Tenon.PeakBytes) > peakGoal*megabyte*float64(r.memoryMB), "memory")
}

func (res *result) missIf(missed bool, goal string) {
	if missed {
		res.Missed = append(res.Missed, goal)
	}
}

func (res *result) verdict() string {
	switch {
	case res.Failure != "":
		return "**failed**: " + res.Failure
	case len(res.Missed) > 0:
		return fmt.Sprintf("**missed** (%s)", strings.Join(res.Missed, ", "))
	}
	return "met"
}
