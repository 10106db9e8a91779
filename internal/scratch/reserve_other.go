//go:build !linux

package scratch

// Reserve is advice that only Linux takes.
func (*File) Reserve(_, _ int64) {}
