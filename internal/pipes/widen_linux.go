package pipes

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// widePipe holds two chunks. More gains little, and a user's pipes have a quota.
const widePipe = 512 << 10

// Widen enlarges the buffer of a pipe, so that its two ends wake each other less often. It leaves anything else alone.
func Widen(r io.Reader) {
	file, ok := r.(*os.File)
	if !ok {
		return
	}
	// Fd would make the file blocking, and so deaf to deadlines.
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if size, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil && size < widePipe {
				_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, widePipe) // a narrow pipe works too
			}
		})
	}
}
