package mem

import "golang.org/x/sys/unix"

// available is half of all memory: macOS keeps little free, and makes room on demand.
func available() int64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unknownMemory
	}
	return int64(total / 2)
}
