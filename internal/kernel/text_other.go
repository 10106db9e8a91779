//go:build !amd64 || purego

package kernel

func followQuotes(*Marks, []uint64, *Behind) int    { return 0 }
func markKept(*Marks, *weeding, int) int            { return 0 }
func spareKept(*weeding, int)                       {}
func numerals([]int64, []uint8, []byte, []Span) int { return 0 }
