package geo

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

var (
	errShortWKB = errors.New("its WKB is cut short")
	errTooDeep  = fmt.Errorf("its collections are nested over the limit of %d deep", maxDepth)
)

// The flags that PostGIS puts in a type.
const (
	extendedZ    = 1 << 31
	extendedM    = 1 << 30
	extendedSRID = 1 << 29
)

type wkbReader struct {
	*Shape
	rest      []byte
	bigEndian bool
}

// DecodeWKB reads ISO or extended WKB in either byte order. A point of NaNs is an empty one.
func (s *Shape) DecodeWKB(wkb []byte) error {
	s.Reset()
	r := wkbReader{Shape: s, rest: wkb}
	if err := r.geometry(0); err != nil {
		return err
	}
	if len(r.rest) > 0 {
		return fmt.Errorf("%d bytes follow its WKB", len(r.rest))
	}
	return nil
}

func (r *wkbReader) word() (n uint32, ok bool) {
	if len(r.rest) < 4 {
		return 0, false
	}
	if n = binary.LittleEndian.Uint32(r.rest); r.bigEndian {
		n = binary.BigEndian.Uint32(r.rest)
	}
	r.rest = r.rest[4:]
	return n, true
}

func (r *wkbReader) header() (Kind, Dims, error) {
	if len(r.rest) == 0 {
		return 0, 0, errShortWKB
	}
	if r.rest[0] > 1 {
		return 0, 0, errors.New("it is not WKB")
	}
	r.bigEndian, r.rest = r.rest[0] == 0, r.rest[1:]
	code, ok := r.word()
	if ok && code&extendedSRID != 0 {
		_, ok = r.word()
	}
	if !ok {
		return 0, 0, errShortWKB
	}
	iso := code &^ (extendedZ | extendedM | extendedSRID)
	kind, dims := iso%1000, iso/1000|code/extendedZ|code&extendedM/extendedM*uint32(M)
	if int(kind) >= len(kinds) || kinds[kind].name == "" || dims > uint32(ZM) {
		return 0, 0, fmt.Errorf("its WKB has the unknown type %d", code)
	}
	return Kind(kind), Dims(dims), nil
}

func (r *wkbReader) geometry(depth int) error {
	kind, dims, err := r.header()
	if err != nil {
		return err
	}
	return r.body(kind, dims, depth)
}

func (r *wkbReader) body(kind Kind, dims Dims, depth int) (err error) {
	if depth > maxDepth {
		return errTooDeep
	}
	part, count, ok := r.Begin(kind, dims), uint32(1), true
	if kind != Point {
		count, ok = r.word()
	}
	if !ok || int64(count) > int64(len(r.rest)/4) {
		return errShortWKB
	}
	if r.Parts[part].Count = int(count); kind.HasPoints() {
		return r.points(&r.Parts[part])
	}
	for ; count > 0 && err == nil; count-- {
		member := len(r.Parts)
		if kind.Member() == Ring {
			err = r.body(Ring, dims, depth)
		} else if err = r.geometry(depth + 1); err == nil {
			err = checkMember(r.Parts[part], r.Parts[member])
		}
	}
	return err
}

func checkMember(whole, member Part) error {
	if kinds[whole.Kind].isMixed || member.Kind == whole.Kind.Member() && member.Dims == whole.Dims {
		return nil
	}
	return fmt.Errorf("a %s%s cannot hold a %s%s", whole.Kind, whole.Dims, member.Kind, member.Dims)
}

func (r *wkbReader) points(p *Part) error {
	n := p.Count * p.Dims.Stride()
	if n > len(r.rest)/8 {
		return errShortWKB
	}
	r.Coords = slices.Grow(r.Coords, n)[:p.Start+n]
	coords := r.Coords[p.Start:]
	for i := range coords {
		bits := binary.LittleEndian.Uint64(r.rest[8*i:])
		if r.bigEndian {
			bits = binary.BigEndian.Uint64(r.rest[8*i:])
		}
		coords[i] = math.Float64frombits(bits)
	}
	r.rest = r.rest[8*n:]
	if p.Kind == Point && math.IsNaN(coords[0]) && math.IsNaN(coords[1]) {
		p.Count, r.Coords = 0, r.Coords[:p.Start]
	}
	return nil
}

// AppendWKB appends s as little-endian ISO WKB.
func (s *Shape) AppendWKB(dst []byte) []byte {
	const emptyOrdinate = 0x7ff8 << 48 // the NaN that other programs write
	for _, p := range s.Parts {
		if p.Kind != Ring {
			dst = binary.LittleEndian.AppendUint32(append(dst, 1), uint32(p.Kind)+1000*uint32(p.Dims))
		}
		if p.Kind != Point {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(p.Count))
		} else if p.Count == 0 {
			for range p.Dims.Stride() {
				dst = binary.LittleEndian.AppendUint64(dst, emptyOrdinate)
			}
		}
		if p.Kind.HasPoints() {
			for _, x := range s.Points(p) {
				dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
			}
		}
	}
	return dst
}
