package mem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHugePages covers every huge page that slab lies in, so that neighbouring slabs leave no gaps.
func adviseHugePages(slab []byte) {
	const mask = 2<<20 - 1
	start := uintptr(unsafe.Pointer(unsafe.SliceData(slab)))
	from, to := start&^mask, (start+uintptr(len(slab))+mask)&^mask
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE) // only advice: small pages work too
}
