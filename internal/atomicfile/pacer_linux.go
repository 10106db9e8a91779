package atomicfile

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/internal/mem"
)

const (
	// stride is how much of a file is reserved, or flushed, at a time. Smaller files are left alone.
	stride = 8 << 20
	// slowHugePage is twice what the same memory takes in small pages. A
	// virtual machine can be this slow when it has to get the memory from its host.
	slowHugePage = 2 * time.Millisecond
	patience     = 3
)

// A pacer prepares a growing file ahead of the writes. Only one thread can
// write to a file at a time, and most of that time goes into finding space, so
// this is what limits a fast join. Everything here is advice: if it fails, the
// write itself reports what is wrong.
//
// On a disk, space is reserved in strides, and a goroutine starts flushing what
// is written so that the final sync has little to do. On a RAM disk, the file gets huge pages.
type pacer struct {
	written, prepared int64
	inMemory          bool
	slowPages         int

	flushing sync.WaitGroup
	busy     atomic.Bool
	flushed  int64
}

// before is called ahead of each write of n bytes.
func (p *pacer) before(file *os.File, n int) {
	from := p.written
	if p.written += int64(n); p.written <= max(p.prepared, stride) {
		return
	}
	fd := int(file.Fd())
	if p.prepared == 0 {
		var system unix.Statfs_t
		p.inMemory = unix.Fstatfs(fd, &system) == nil && system.Type == unix.TMPFS_MAGIC
		p.prepared = stride
	}
	if p.inMemory {
		p.addHugePages(fd)
		return
	}
	_ = unix.Fallocate(fd, 0, p.prepared, p.written+stride-p.prepared)
	if p.prepared = p.written + stride; p.busy.CompareAndSwap(false, true) {
		p.flushing.Go(func() {
			_ = unix.SyncFileRange(fd, p.flushed, from&^(mem.HugePage-1)-p.flushed, unix.SYNC_FILE_RANGE_WRITE)
			p.flushed = from &^ (mem.HugePage - 1)
			p.busy.Store(false)
		})
	}
}

func (p *pacer) addHugePages(fd int) {
	for ; p.prepared < p.written && p.slowPages < patience; p.prepared += mem.HugePage {
		start := time.Now()
		// This makes the file long enough, and gives the kernel a small page to grow.
		err := unix.Fallocate(fd, 0, p.prepared+mem.HugePage-1, 1)
		switch {
		case err != nil || mem.Collapse(fd, p.prepared) != nil:
			p.slowPages = patience
		case time.Since(start) > slowHugePage:
			p.slowPages++
		default:
			p.slowPages = max(0, p.slowPages-1)
		}
	}
}

// finish gives back what was prepared and not written.
func (p *pacer) finish(file *os.File) error {
	if p.stop(); p.prepared == 0 {
		return nil
	}
	return file.Truncate(p.written)
}

func (p *pacer) stop() { p.flushing.Wait() }
