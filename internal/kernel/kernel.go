// Package kernel holds the batch-sized inner loops of a join. Each has a plain
// Go form, which defines it, and on amd64 a vector form chosen at run time.
package kernel

// A Level is a set of processor instructions that the kernels may use.
type Level int

// The levels, each including the ones before it.
const (
	Portable Level = iota
	AVX2
	AVX512
)

var level = detect()

// Levels returns the levels that this processor runs.
func Levels() []Level { return []Level{Portable, AVX2, AVX512}[:detect()+1] }

// Use switches every kernel to one of Levels and returns a function that
// switches back. It is for tests, which must not run joins meanwhile.
func Use(l Level) (restore func()) {
	previous := level
	level = l
	return func() { level = previous }
}

// Bit is 1 for true and 0 for false. It compiles to an instruction with no branch.
func Bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
