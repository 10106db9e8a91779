package cli

import (
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/tenon/tenon"
)

// patience is how long work runs before it gets a progress bar.
const patience = time.Second

// withProgress returns the run's options with a progress bar where it can be
// seen and is in nobody's way, and the function that takes the bar away.
func (r *request) withProgress() (options []tenon.RunOption, finish func()) {
	rowsOnTerminal := r.output.path == "" && r.output.formatted && isTerminal(os.Stdout)
	if r.output.quiet || rowsOnTerminal || !isTerminal(os.Stderr) {
		return r.run, func() {}
	}
	var bar *progressbar.ProgressBar
	start := time.Now()
	// A bar that cannot be drawn is no reason to fail the join, so its errors are dropped.
	advance := func(done, total int64) {
		if bar == nil && time.Since(start) > patience {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("reading"),
				progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
		}
		if bar != nil {
			if total > bar.GetMax64() {
				bar.ChangeMax64(total)
			}
			_ = bar.Set64(min(done, max(total-1, done-1)))
		}
	}
	return append(slices.Clip(r.run), tenon.Progress(advance)), func() {
		if bar != nil {
			_ = bar.Clear()
			bar = nil
		}
	}
}

// afterProgress is standard output, written once the progress bar is gone.
type afterProgress struct{ finish func() }

func (a afterProgress) Write(p []byte) (int, error) {
	a.finish()
	return os.Stdout.Write(p)
}
