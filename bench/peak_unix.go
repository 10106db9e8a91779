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

// ownPeak is the same for this process so far.
func ownPeak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return residentBytes(&usage)
}

func residentBytes(usage *syscall.Rusage) int64 {
	peak := int64(usage.Maxrss) //nolint:unconvert // It is int32 on 32-bit systems.
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
