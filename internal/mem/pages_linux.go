//go:build !race && !purego

package mem

import "golang.org/x/sys/unix"

const canMap = true

// Linux aligns a mapping for huge pages only when its size is a multiple of one.
func wholeHugePages(size int) int { return (size + HugePage - 1) &^ (HugePage - 1) }

func mapPages(size int, huge bool) ([]byte, error) {
	data, err := unix.Mmap(-1, 0, wholeHugePages(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	return advised(data, huge), err
}

func remapPages(data []byte, size int, huge bool) ([]byte, error) {
	data, err := unix.Mremap(data, wholeHugePages(size), unix.MREMAP_MAYMOVE)
	return advised(data, huge), err
}

func advised(data []byte, huge bool) []byte {
	if huge {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only advice: small pages work too
	}
	return data
}

func unmapPages(data []byte) {
	_ = unix.Munmap(data) // fails only for memory that mapPages did not return
}
