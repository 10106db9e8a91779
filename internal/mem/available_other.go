//go:build !linux && !darwin && !windows

package mem

func available() int64 { return unknownMemory }
