//go:build !amd64 || purego

package digits

import "github.com/tenon/tenon/internal/kernel"

func hasVectors() bool { return false }

func readVectors([]byte, []kernel.Span, []int64, []uint8) uint32 { return 0 }
