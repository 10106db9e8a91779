//go:build !linux

package pipes

import "io"

// Widen does nothing: only Linux can enlarge a pipe.
func Widen(io.Reader) {}
