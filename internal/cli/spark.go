package cli

import (
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/spark"
)

// sparkGrace is how long an interrupted run may take to stop its job and tidy up on the cluster.
const sparkGrace = 15 * time.Second

// usesSpark is read when an interrupt comes.
var usesSpark atomic.Bool

func (r *request) addSparkFlag(s section) {
	s.value("spark", "run on the Spark cluster at `ADDRESS`, such as sc://HOST:15002; paths are then the cluster's, table:NAME is a table of its catalog, "+
		"-o is a folder of part files, and -q saves the report's jobs", func(address string) error {
		// The address is checked later, since a flag's own error would print any secret in it.
		r.spark = &address
		usesSpark.Store(true)
		return nil
	})
	r.command.PreRun = func(*cobra.Command, []string) {
		switch {
		case r.spark == nil:
		case r.output.quiet:
			r.run = append(r.run, spark.On(*r.spark, spark.NoReport()))
		default:
			r.run = append(r.run, spark.On(*r.spark))
		}
	}
}
