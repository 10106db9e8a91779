//go:build !linux || race || purego

package mem

import "errors"

// Every block comes from Go's heap, where the race detector can see it too.
const canMap = false

func mapPages(int, bool) ([]byte, error)           { return nil, errors.ErrUnsupported }
func remapPages([]byte, int, bool) ([]byte, error) { return nil, errors.ErrUnsupported }
func unmapPages([]byte)                            {}
