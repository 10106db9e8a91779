// Package place addresses Go values whose types are known only through
// reflection, so that reading a field costs no more than it does in compiled code.
package place

import (
	"reflect"
	"unsafe"
)

// A Place is the address of a value, or the zero Place for none. A variable of any pointer type holds one.
type Place struct{ pointer unsafe.Pointer }

// Of returns the place of a slice's first item.
func Of[T any](items []T) Place { return Place{unsafe.Pointer(unsafe.SliceData(items))} }

// New returns the place of the first of n new zero values.
func New(t reflect.Type, n int) Place {
	return Place{reflect.MakeSlice(reflect.SliceOf(t), n, n).UnsafePointer()}
}

// At returns the value at p, which must be laid out as a T is.
func At[T any](p Place) *T { return (*T)(p.pointer) }

// IsNone reports that p is the zero Place.
func (p Place) IsNone() bool { return p.pointer == nil }

// Plus returns the place some bytes further into the same value or array.
func (p Place) Plus(bytes uintptr) Place { return Place{unsafe.Add(p.pointer, bytes)} }

// Value returns the value of type t at p.
func (p Place) Value(t reflect.Type) reflect.Value { return reflect.NewAt(t, p.pointer).Elem() }

// Bytes returns the array of n bytes at p.
func (p Place) Bytes(n int) []byte { return unsafe.Slice(At[byte](p), n) }

type slice struct {
	first            Place
	length, capacity int
}

// Items returns the first item and the length of the slice at p. A nil slice has no first item.
func (p Place) Items() (first Place, n int) { return At[slice](p).first, At[slice](p).length }

// SetItems sets the slice at p.
func (p Place) SetItems(first Place, n int) { *At[slice](p) = slice{first, n, n} }
