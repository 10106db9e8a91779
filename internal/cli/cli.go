// Package cli is the tenon command: flags in, calls to the library out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/pipes"
	"github.com/tenon/tenon/internal/printable"
)

// The exit statuses.
const (
	statusDone        = 0
	statusFailed      = 1
	statusRequest     = 2
	statusExpectation = 3
	statusInterrupted = 130
)

const interruptGrace = 900 * time.Millisecond

// version is set by the linker in a release.
var version string

// Main runs the command on the process's arguments and returns its exit status.
func Main() int {
	postponeCollection()
	pipes.Widen(os.Stdout)
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The work cleans up after itself, unless it is stuck in the system, as on opening a pipe that nobody writes to.
	defer context.AfterFunc(ctx, func() {
		time.Sleep(interruptGrace)
		if usesSpark.Load() {
			time.Sleep(sparkGrace)
		}
		os.Exit(statusInterrupted)
	})()

	started := false
	root := newRoot()
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil, isClosedPipe(err):
		return statusDone
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "tenon: interrupted")
		return statusInterrupted
	case !started:
		err = fault.Request("%w\nRun '%s --help' for usage and examples.", err, command.CommandPath())
	}
	fmt.Fprintln(os.Stderr, "tenon:", printable.Lines(err.Error()))
	if crash, ok := errors.AsType[*flow.PanicError](err); ok && os.Getenv("GOTRACEBACK") != "" {
		fmt.Fprintln(os.Stderr, crash.Stack)
	}
	return statusOf(err)
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, tenon.ErrExpectation):
		return statusExpectation
	case errors.Is(err, tenon.ErrRequest):
		return statusRequest
	default:
		return statusFailed
	}
}

// isClosedPipe reports that whoever read standard output has gone.
func isClosedPipe(err error) bool {
	const windowsNoData = syscall.Errno(232)
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Path == os.Stdout.Name() && (errors.Is(err, syscall.EPIPE) || errors.Is(err, windowsNoData))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "tenon",
		Short: "Join tables fast, without changing a value, and learn why rows did not match",
		Long: `tenon joins tables fast, never changes a value, and says why rows did not match.

Exit status: 0 done, 1 reading or writing failed, 2 the request is wrong,
3 a stated expectation failed.`,
		Example: `  tenon join orders.csv customers.csv --on customer=id -o joined.csv
  tenon show joined.csv
  tenon join --help`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.SetUsageFunc(writeUsage)
	root.SetFlagErrorFunc(withLikelyFlags)
	root.AddCommand(newJoin(), newAppend(), newUpdate(), newCoGroup(), newIntersect(), newSubtract(), newExplain(), newShow(), newSchema())
	return root
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
