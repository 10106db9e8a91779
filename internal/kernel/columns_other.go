//go:build !amd64 || purego

package kernel

func filter32(_, _, _ []uint32) int                           { return 0 }
func filter64(_, _ []uint64, _ []uint32) int                  { return 0 }
func filter128(_, _ [][2]uint64, _ []uint32) int              { return 0 }
func gatherBits(_, _ []byte, _ uint, _ []uint32) int          { return 0 }
func between[Offset int32 | int64]([]Span, []Offset) int      { return 0 }
func pick64(_, _ []uint64, _ []uint32) int                    { return 0 }
func packShort(_, _ []byte, _ []Span, _ int) (done, size int) { return 0, 0 }

func weigh[Offset int32 | int64](*Packing, []Offset, []byte, []Span) int            { return 0 }
func findRuns[Offset int32 | int64](_ *Runs[Offset], _, _ []Offset, _ []uint32) int { return 0 }
func packRuns[Offset int32 | int64](_, _ []byte, _, _ []Offset, _ bool) int         { return 0 }

func canStream([]byte) bool { return false }
func stream(_, _ []byte)    {}
func fence()                {}

func gather128(_, _ [][2]uint64, _ []uint32) int            { return 0 }
func heads([][2]uint64, []byte, []Span) (done, longest int) { return 0, 0 }
