package geo

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/mem"
)

// AppendWKT appends s as ISO WKT, with numbers that read back exactly.
func (s *Shape) AppendWKT(dst []byte) []byte {
	dst, _ = s.appendPart(dst, 0, true)
	return dst
}

func (s *Shape) appendPart(dst []byte, at int, named bool) (_ []byte, next int) {
	p := s.Parts[at]
	if next = at + 1; named {
		for _, letter := range []byte(p.Kind.String()) {
			dst = append(dst, letter&^0x20)
		}
		if dst = append(dst, ' '); p.Dims != XY {
			dst = append(append(dst, p.Dims.String()...), ' ')
		}
	}
	if p.Count == 0 {
		return append(dst, "EMPTY"...), next
	}
	dst = append(dst, '(')
	for i, stride := 0, p.Dims.Stride(); i < p.Count; i++ {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if !p.Kind.HasPoints() {
			member := s.Parts[next]
			dst, next = s.appendPart(dst, next, member.Kind != p.Kind.Member() || member.Dims != p.Dims)
			continue
		}
		for _, x := range s.Coords[p.Start+i*stride:][:stride] {
			dst = append(AppendNumber(dst, x), ' ')
		}
		dst = dst[:len(dst)-1]
	}
	return append(dst, ')'), next
}

// AppendNumber appends the shortest digits that read back as x.
func AppendNumber(dst []byte, x float64) []byte {
	if size := math.Abs(x); size != 0 && (size < 1e-7 || size >= 1e21) {
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// DecodeText reads WKT, or WKB in hexadecimal as databases export it. It passes over a leading "SRID=4326;".
func (s *Shape) DecodeText(text []byte) error {
	text = bytes.TrimSpace(text)
	if digits := bytes.TrimPrefix(text, []byte(`\x`)); len(digits) > 0 && digits[0] == '0' {
		if wkb, err := hex.AppendDecode(nil, digits); err == nil {
			return s.DecodeWKB(wkb)
		}
	}
	if bytes.HasPrefix(text, []byte("SRID=")) {
		text = text[bytes.IndexByte(text, ';')+1:]
	}
	s.Reset()
	r := wktReader{s, text}
	if err := r.geometry(XY, 0); err != nil {
		return err
	}
	if len(r.rest) > 0 {
		return r.expected("the end")
	}
	return nil
}

type wktReader struct {
	*Shape
	rest []byte
}

func (r *wktReader) expected(what string) error {
	if len(r.rest) == 0 {
		return fmt.Errorf("its WKT ends where %s should be", what)
	}
	return fmt.Errorf("its WKT has %.24q where %s should be", r.rest, what)
}

// peek returns the word or number that comes next, if one does.
func (r *wktReader) peek() []byte {
	for len(r.rest) > 0 && r.rest[0] <= ' ' {
		r.rest = r.rest[1:]
	}
	n := 0
	for n < len(r.rest) && r.rest[n] > ')' && r.rest[n] != ',' {
		n++
	}
	return r.rest[:n]
}

func (r *wktReader) take(token string) bool {
	r.peek()
	found := len(r.rest) >= len(token) && strings.EqualFold(mem.Borrow(r.rest[:len(token)]), token)
	if found {
		r.rest = r.rest[len(token):]
	}
	return found
}

func (r *wktReader) geometry(dims Dims, depth int) error {
	for kind := range kinds {
		if name := kinds[kind].name; name == "" || !r.take(name) {
			continue
		}
		stated := XY
		if r.take("Z") {
			stated |= Z
		}
		if r.take("M") {
			stated |= M
		}
		if stated == XY {
			stated = r.impliedDims(dims)
		}
		return r.body(Kind(kind), stated, depth)
	}
	return r.expected("a type such as POINT")
}

// impliedDims counts the numbers of the next point, since older WKT gives it three or four without saying so.
func (r *wktReader) impliedDims(outer Dims) Dims {
	ahead, numbers := *r, 0
	for depth := 0; depth < 3 && ahead.take("("); {
		depth++
	}
	for word := ahead.peek(); len(word) > 0 && (word[0] <= '9' || numbers > 0) && numbers < 4; word = ahead.peek() {
		ahead.rest, numbers = ahead.rest[len(word):], numbers+1
	}
	if numbers == 3 && outer == M {
		return M
	}
	return [...]Dims{XY, XY, XY, Z, ZM}[numbers]
}

func (r *wktReader) body(kind Kind, dims Dims, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	part := r.Begin(kind, dims)
	if r.take("EMPTY") {
		return nil
	}
	if !r.take("(") {
		return r.expected("( or EMPTY")
	}
	for more := true; more; more = kind != Point && r.take(",") {
		r.Parts[part].Count++
		if err := r.item(kind, dims, depth); err != nil {
			return err
		}
	}
	if !r.take(")") {
		return r.expected(")")
	}
	return nil
}

func (r *wktReader) item(whole Kind, dims Dims, depth int) error {
	word := r.peek()
	isBody := len(word) == 0 || strings.EqualFold(mem.Borrow(word), "EMPTY")
	switch {
	case whole.HasPoints():
		return r.point(dims)
	case whole == MultiPoint && !isBody:
		r.Parts[r.Begin(Point, dims)].Count = 1
		return r.point(dims)
	case whole == Collection || kinds[whole].isMixed && !isBody:
		return r.geometry(dims, depth+1)
	case whole.Member() == Ring:
		return r.body(Ring, dims, depth)
	}
	return r.body(whole.Member(), dims, depth+1)
}

func (r *wktReader) point(dims Dims) error {
	for range dims.Stride() {
		word := r.peek()
		x, err := strconv.ParseFloat(mem.Borrow(word), 64)
		if err != nil {
			return r.expected("a number")
		}
		r.Coords, r.rest = append(r.Coords, x), r.rest[len(word):]
	}
	return nil
}
