//go:build !amd64 || purego

package kernel

func seek(at, rows, table []uint32, hashes []uint64, rowMask uint32) {
	seekGo(at, rows, table, hashes, rowMask)
}
func mix(_, _ []uint64, _ uint64) int                         { return 0 }
func agreeing(_, _ []uint64, _ []uint32) int                  { return 0 }
func sift(*Sieve, []uint32, []uint64) (done, passed int)      { return 0, 0 }
func agreeingText(_, _ []uint64, _ []uint32, _, _ []byte) int { return 0 }
func findCuckoo(*Cuckoo, []uint32, []uint64) int              { return 0 }
