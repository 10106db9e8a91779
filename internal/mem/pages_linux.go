//go:build !race && !purego

package mem

import "golang.org/x/sys/unix"

const canMap = true

// Linux aligns a mapping for huge pages only when its size is a multiple of one.
func wholeHugePages(size int) int { return (size + HugePage - 1) &^ (HugePage - 1) }

// hugeFrom is the size at which huge pages save more in address translation than they cost to clear.
const hugeFrom = 4 << 20

func mapPages(size int) ([]byte, error) {
	return advised(unix.Mmap(-1, 0, wholeHugePages(size), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE))
}

func remapPages(data []byte, size int) ([]byte, error) {
	return advised(unix.Mremap(data, wholeHugePages(size), unix.MREMAP_MAYMOVE))
}

func advised(data []byte, err error) ([]byte, error) {
	if len(data) > hugeFrom {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only advice: small pages work too
	}
	return data, err
}

func unmapPages(data []byte) {
	_ = unix.Munmap(data) // fails only for memory that mapPages did not return
}
