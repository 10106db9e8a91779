//go:build !amd64 || purego

package kernel

func filter32(_, _, _ []uint32) int                              { return 0 }
func filter64(_, _ []uint64, _ []uint32) int                     { return 0 }
func gatherBits(_, _ []byte, _ uint, _ []uint32) int             { return 0 }
func between[Offset int32 | int64]([]Span, []Offset) int         { return 0 }
func pick64(_, _ []uint64, _ []uint32) int                       { return 0 }
func weigh[Offset int32 | int64](*Packing, []Offset, []byte) int { return 0 }
func packShort(_, _ []byte, _ []Span, _ int) (done, size int)    { return 0, 0 }
func runs(_, _ []uint32) (done, found int)                       { return 0, 0 }

func packRuns[Offset int32 | int64](_ []byte, _ []Offset, _ []byte, _ []Offset, _, _ []uint32) (done, size int) {
	return 0, 0
}

func gather128(_, _ [][2]uint64, _ []uint32) int            { return 0 }
func heads([][2]uint64, []byte, []Span) (done, longest int) { return 0, 0 }
