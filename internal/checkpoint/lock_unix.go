//go:build unix && !aix && !solaris

package checkpoint

import (
	"os"
	"syscall"
)

// lock lasts until the file is closed, or the process dies.
func lock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
