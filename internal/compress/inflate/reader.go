// Package inflate decompresses DEFLATE (RFC 1951) and gzip (RFC 1952).
//
// Inflating cannot be shared among threads, so it bounds the speed of a join
// of gzip files. This decoder reads ahead and keeps margins round its buffers,
// which lets its inner loop move whole words with one test for each symbol.
package inflate

import (
	"encoding/binary"
	"errors"
	"io"
)

// errCorrupt is data that no compressor would have written. Data that ends early is io.ErrUnexpectedEOF.
var errCorrupt = errors.New("the compressed data is damaged")

const (
	window      = 32 << 10
	inputBytes  = 64 << 10
	outputBytes = 128 << 10
	// inputMargin is how far the inner loop may look ahead, and outputMargin how far one match may write.
	inputMargin  = 32
	outputMargin = 258 + 64
)

// A Reader inflates one stream. It reads beyond the stream's end.
type Reader struct {
	symbols
	source    io.Reader
	inputEnd  int // how much of in is real; at the end of the source, zeros follow
	delivered int // how much of out has been read

	step      func(*Reader) error // nil once the last block has ended
	lastBlock bool
	stored    int // bytes left in a stored block
	err       error
}

// NewReader returns a reader of the DEFLATE stream in source.
func NewReader(source io.Reader) *Reader {
	r := &Reader{source: source}
	r.in, r.out = make([]byte, 0, inputBytes+inputMargin), make([]byte, window+outputBytes+outputMargin)
	r.restart()
	return r
}

func (r *Reader) restart() {
	r.end, r.delivered, r.step, r.lastBlock, r.err = 0, 0, (*Reader).startBlock, false, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.delivered == r.end && r.err == nil {
		r.err = r.advance()
	}
	n := copy(p, r.out[r.delivered:r.end])
	if r.delivered += n; n == 0 {
		return 0, r.err
	}
	return n, nil
}

func (r *Reader) advance() error {
	if r.step == nil {
		return io.EOF
	}
	if r.end+outputMargin > len(r.out) {
		r.end = copy(r.out, r.out[r.end-window:r.end])
		r.delivered = r.end
	}
	err := r.step(r)
	if r.overran() {
		r.end, err = r.delivered, io.ErrUnexpectedEOF
	}
	return err
}

// overran reports that some of the zeros behind the input have been taken for data.
func (r *Reader) overran() bool { return r.bit > 8*r.inputEnd }

// refill makes sure of inputMargin bytes from the current one on.
func (r *Reader) refill() error {
	at := r.bit / 8
	switch {
	case r.overran():
		return io.ErrUnexpectedEOF
	case at+inputMargin <= len(r.in):
		return nil
	}
	kept := copy(r.in, r.in[at:r.inputEnd])
	r.in, r.bit, r.inputEnd = r.in[:cap(r.in)], r.bit%8, kept
	for r.inputEnd < inputMargin {
		n, err := r.source.Read(r.in[r.inputEnd:inputBytes])
		if r.inputEnd += n; err == io.EOF {
			r.in = r.in[:r.inputEnd+inputMargin]
			clear(r.in[r.inputEnd:])
			return nil
		} else if err != nil {
			r.in = r.in[:r.inputEnd]
			return err
		}
	}
	r.in = r.in[:r.inputEnd]
	return nil
}

// peek returns at least 57 bits.
func (s *symbols) peek() uint64 { return binary.LittleEndian.Uint64(s.in[s.bit>>3:]) >> (s.bit & 7) }

// take reads n bits. One refill is good for 24 bytes of them.
func (r *Reader) take(n int) int {
	value := int(r.peek() & (1<<n - 1))
	r.bit += n
	return value
}

func (r *Reader) alignToByte() { r.bit = (r.bit + 7) &^ 7 }

func (r *Reader) startBlock() error {
	if err := r.refill(); err != nil {
		return err
	}
	r.lastBlock, r.step = r.take(1) == 1, (*Reader).codedBlock
	switch r.take(2) {
	case 0:
		r.alignToByte()
		if r.stored, r.step = r.take(16), (*Reader).storedBlock; r.stored^r.take(16) == 0xFFFF {
			return nil
		}
	case 1:
		return r.useFixedCodes()
	case 2:
		return r.readCodes()
	}
	return errCorrupt
}

func (r *Reader) endBlock() {
	if r.step = (*Reader).startBlock; r.lastBlock {
		r.step = nil
	}
}

func (r *Reader) storedBlock() error {
	if err := r.refill(); err != nil {
		return err
	}
	available := r.in[r.bit/8:]
	n := copy(r.out[r.end:], available[:min(r.stored, len(available))])
	r.bit, r.end, r.stored = r.bit+8*n, r.end+n, r.stored-n
	if r.stored == 0 {
		r.endBlock()
	}
	return nil
}

func (r *Reader) codedBlock() error {
	if err := r.refill(); err != nil {
		return err
	}
	switch decode(&r.symbols) {
	case blockEnded:
		r.endBlock()
	case badSymbol:
		return errCorrupt
	case atMargin:
	}
	return nil
}
