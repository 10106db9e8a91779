//go:build !amd64 || purego

package lanes

func rankFast(_, _ []uint32, _, _ []int64) bool { return false }

func (*Scan) listFast(_, _ []uint32, _, _ int) (pairs, next int, ok bool) { return 0, 0, false }
