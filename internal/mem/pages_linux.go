//go:build !race && !purego

package mem

import "golang.org/x/sys/unix"

const (
	canMap   = true
	hugePage = 2 << 20
)

// Linux aligns a mapping for huge pages only when its size is a multiple of one.
func wholeHugePages(size int) int { return (size + hugePage - 1) &^ (hugePage - 1) }

func mapPages(size int) ([]byte, error) {
	data, err := unix.Mmap(-1, 0, wholeHugePages(size), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err == nil {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only advice: small pages work too
	}
	return data, err
}

func remapPages(data []byte, size int) ([]byte, error) {
	return unix.Mremap(data, wholeHugePages(size), unix.MREMAP_MAYMOVE)
}

func unmapPages(data []byte) {
	_ = unix.Munmap(data) // fails only for memory that mapPages did not return
}
