//go:build !amd64 || purego

package snappy

import "github.com/klauspost/compress/s2"

func (*cellEncoder) shortCells() {}

// StopsEarly says that Decode needs only as much of a block as gives enough.
const StopsEarly = false

// Decode fills out, and not just the bytes that would be enough, from a block that must hold exactly that much.
func Decode(out, block []byte, _ int) error {
	if size, err := s2.DecodedLen(block); err != nil || size != len(out) {
		return errCorrupt
	}
	_, err := s2.Decode(out, block)
	return err
}
