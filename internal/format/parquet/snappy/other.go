//go:build !amd64 || purego

package snappy

import "github.com/klauspost/compress/s2"

func (*cellEncoder) shortCells() {}

// Decode fills out from a block, which must hold exactly that much.
func Decode(out, block []byte) error {
	if size, err := s2.DecodedLen(block); err != nil || size != len(out) {
		return errCorrupt
	}
	_, err := s2.Decode(out, block)
	return err
}
