//go:build !amd64 || purego

package kernel

func filter32(_, _, _ []uint32) int                      { return 0 }
func filter64(_, _ []uint64, _ []uint32) int             { return 0 }
func gatherBits(_, _ []byte, _ uint, _ []uint32) int     { return 0 }
func between[Offset int32 | int64]([]Span, []Offset) int { return 0 }
func weigh([]byte, []Span) (size, done int)              { return 0, 0 }

func pack[Offset int32 | int64](_ []byte, at int, _ []Offset, _ []byte, _ []Span) (done, end int) {
	return 0, at
}
