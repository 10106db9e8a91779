package mem

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Collapse asks Linux 6.1 or later to back one aligned stretch of a file on tmpfs with a huge page.
func Collapse(fd int, offset int64) error {
	// The request needs a mapping at an aligned address, which has to be cut from a larger one.
	room, err := unix.Mmap(-1, 0, 2*HugePage, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	page := room[-uintptr(unsafe.Pointer(&room[0]))%HugePage:][:HugePage]
	if _, err = unix.MmapPtr(fd, offset, unsafe.Pointer(&page[0]), HugePage, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_FIXED); err == nil {
		err = unix.Madvise(page, unix.MADV_COLLAPSE)
	}
	return errors.Join(err, unix.Munmap(room))
}
