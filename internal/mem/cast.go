package mem

import "unsafe"

// Number lists the types of number.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// Plain lists the types that hold no pointer and so may live outside Go's heap.
type Plain interface {
	Number | ~bool | ~[2]uint64 | ~[4]uint64
}

// SizeOf returns the size of a T in bytes.
func SizeOf[T Plain]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// Cast views values as a slice of another type, spare capacity included.
func Cast[To, From Plain](values []From) []To {
	from, to := SizeOf[From](), SizeOf[To]()
	if cap(values)*from < to {
		return nil
	}
	first := (*To)(unsafe.Pointer(unsafe.SliceData(values)))
	return unsafe.Slice(first, cap(values)*from/to)[:len(values)*from/to]
}

// Bytes views values as bytes.
func Bytes[T Plain](values []T) []byte { return Cast[byte](values) }

// Borrow views b as a string, for calls that only read it. The string must
// not be kept, in an error either: b's memory is reused or unmapped.
func Borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
