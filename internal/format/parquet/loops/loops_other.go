//go:build !amd64 || purego

package loops

import "github.com/tenon/tenon/internal/kernel"

func extremesFast[T uint32 | uint64]([]T, T) (least, greatest T, done int) { return ^T(0), 0, 0 }

func firstWordsFast([]uint64, []byte, []kernel.Span) int { return 0 }

func cellsFast([]byte, []byte, []kernel.Span) (size, done int) { return 0, 0 }

func stepsFast[T uint32 | uint64](_, _ []T, _ T) int { return 0 }
