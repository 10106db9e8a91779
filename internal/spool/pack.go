package spool

import (
	"encoding/binary"
	"math"

	"github.com/tenon/tenon/internal/mem"
)

// A packed section is a base, and then each number's distance from it in 1, 2, 4 or 8 bytes.

type number interface{ int32 | uint32 | int64 }

type distance interface {
	uint8 | uint16 | uint32 | uint64
}

// packIntegers takes any values of 4 or 8 bytes as integers. The base is the high bits that they share.
func packIntegers[T int32 | int64](e *encoder, values []T) {
	var differing T
	// Values that will not pack, such as fractions, show it soon.
	for first, rest := values[0], values; len(rest) > 0 && uint64(differing) <= math.MaxUint32; {
		n := min(len(rest), 256)
		for _, v := range rest[:n] {
			differing |= v ^ first
		}
		rest = rest[n:]
	}
	pack(e, values, values[0]&^differing, uint64(differing))
}

// pack adds values that lie at most spread above base.
func pack[T number](e *encoder, values []T, base T, spread uint64) {
	switch {
	case spread <= math.MaxUint8:
		narrow[uint8](e, values, base)
	case spread <= math.MaxUint16:
		narrow[uint16](e, values, base)
	case spread <= math.MaxUint32 || mem.SizeOf[T]() == 4:
		narrow[uint32](e, values, base)
	default:
		narrow[uint64](e, values, base)
	}
}

func narrow[D distance, T number](e *encoder, values []T, base T) {
	section := e.section(wordBytes + len(values)*mem.SizeOf[D]())
	binary.NativeEndian.PutUint64(section, uint64(base))
	if mem.SizeOf[D]() == mem.SizeOf[T]() {
		copy(section[wordBytes:], mem.Bytes(values))
		return
	}
	distances := mem.Cast[D](section[wordBytes:])[:len(values)]
	for i, v := range values {
		distances[i] = D(v - base)
	}
}

// unpack fills values from a packed section.
func unpack[T number](values []T, section []byte) {
	base, distances := T(binary.NativeEndian.Uint64(section)), section[wordBytes:]
	switch len(distances) / len(values) {
	case mem.SizeOf[T]():
		copy(mem.Bytes(values), distances)
	case 1:
		widen(values, distances, base)
	case 2:
		widen(values, mem.Cast[uint16](distances), base)
	default:
		widen(values, mem.Cast[uint32](distances), base)
	}
}

func widen[D distance, T number](values []T, distances []D, base T) {
	for i, d := range distances[:len(values)] {
		values[i] = base + T(d)
	}
}
