//go:build !purego

package kernel

func seek(at, rows, table []uint32, hashes []uint64, rowMask uint32) {
	switch level {
	case AVX512:
		seekAVX512(at, rows, table, hashes, rowMask)
	case AVX2:
		seekAVX2(at, rows, table, hashes, rowMask)
	default:
		seekGo(at, rows, table, hashes, rowMask)
	}
}

// Each of these does the first words and returns their number. The Go form does the rest.

func mix(hashes, words []uint64, seed uint64) int {
	if level < AVX512 {
		return 0
	}
	mixAVX512(hashes, words, seed)
	return len(hashes) &^ 7
}

func agreeing(words, others []uint64, rows []uint32) int {
	if level < AVX512 {
		return 0
	}
	return agreeingAVX512(words, others, rows)
}

func agreeingText(words, others []uint64, rows []uint32, data, otherData []byte) int {
	if level < AVX2 {
		return 0
	}
	return agreeingTextBMI(words, others, rows, data, otherData)
}

func findCuckoo(c *Cuckoo, out []uint32, words []uint64) int {
	if level < AVX512 {
		return 0
	}
	findCuckooAVX512(c, out, words)
	return len(words) &^ 7
}

func sift(s *Sieve, at []uint32, words []uint64) (done, passed int) {
	if level < AVX2 {
		return 0, 0
	}
	done = len(words) &^ 7
	return done, siftBMI(s, at, words[:done])
}

//go:noescape
func seekAVX2(at, rows, table []uint32, hashes []uint64, rowMask uint32)

//go:noescape
func seekAVX512(at, rows, table []uint32, hashes []uint64, rowMask uint32)

//go:noescape
func mixAVX512(hashes, words []uint64, seed uint64)

//go:noescape
func agreeingAVX512(words, others []uint64, rows []uint32) int

//go:noescape
func siftBMI(s *Sieve, at []uint32, words []uint64) int

//go:noescape
func agreeingTextBMI(words, others []uint64, rows []uint32, data, otherData []byte) int

//go:noescape
func findCuckooAVX512(c *Cuckoo, out []uint32, words []uint64)
