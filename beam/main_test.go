package tenonbeam_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	beamlog "github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
)

var beWorker = flag.Bool("be-worker", false, "print an address, and serve as Beam's workers there until standard input closes")

func TestMain(m *testing.M) {
	flag.Parse()
	beamlog.LogLevel = "error"
	beam.Init()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	if !*beWorker {
		m.Run()
		return
	}
	workers, err := extworker.StartLoopback(context.Background(), 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(workers.EnvironmentConfig(context.Background()))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// useSeparateWorker runs a test's DoFns in a process that, like a cluster's
// workers, never builds the pipeline and so knows only the registered types.
func useSeparateWorker(t *testing.T) {
	t.Helper()
	worker := exec.Command(os.Args[0], "-be-worker")
	worker.Stderr = os.Stderr
	stdin, err := worker.StdinPipe()
	check(t, err)
	stdout, err := worker.StdoutPipe()
	check(t, err)
	check(t, worker.Start())
	t.Cleanup(func() {
		check(t, stdin.Close())
		check(t, worker.Wait())
		*jobopts.EnvironmentType, *jobopts.EnvironmentConfig, *jobopts.WorkerBinary = "loopback", "", ""
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	*jobopts.EnvironmentType, *jobopts.EnvironmentConfig, *jobopts.WorkerBinary = "external", strings.TrimSpace(address), os.DevNull
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
