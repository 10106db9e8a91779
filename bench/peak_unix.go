//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakOf is the most resident memory that an ended process had, in bytes.
func peakOf(state *os.ProcessState) int64 {
	return residentBytes(state.SysUsage().(*syscall.Rusage))
}

func residentBytes(usage *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" {
		return int64(usage.Maxrss)
	}
	return int64(usage.Maxrss) << 10
}
