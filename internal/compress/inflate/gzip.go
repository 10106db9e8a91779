package inflate

import (
	"errors"
	"hash/crc32"
	"io"
)

// GzipMagic starts every member of a gzip file: two bytes of identity, and the method.
const GzipMagic = "\x1f\x8b\x08"

var (
	errChecksum = errors.New("the compressed data is damaged: its checksum is wrong")
	errTrailing = errors.New("something that is not gzip follows the compressed data")
)

type gzipReader struct {
	*Reader
	inMember       bool
	checksum, size uint32
}

// NewGzipReader returns a reader of all the members of a gzip file.
func NewGzipReader(source io.Reader) io.Reader { return &gzipReader{Reader: NewReader(source)} }

func (g *gzipReader) Read(p []byte) (int, error) {
	for {
		if !g.inMember {
			if err := g.readHeader(); err != nil {
				g.inMember, g.err, g.step = !errors.Is(err, io.EOF), err, nil
				return 0, err
			}
		}
		n, err := g.Reader.Read(p)
		g.checksum, g.size = crc32.Update(g.checksum, crc32.IEEETable, p[:n]), g.size+uint32(n)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if g.err = g.readTrailer(); g.err != nil {
			return 0, g.err
		}
		g.inMember = false
	}
}

// field reads a little-endian number. A failure is kept in g.err, and from then on every field is zero.
func (g *gzipReader) field(bytes int) (value uint32) {
	for i := 0; i < bytes && g.err == nil; i++ {
		if g.err = g.refill(); g.err == nil {
			value |= uint32(g.take(8)) << (8 * i)
		}
		if g.overran() {
			g.err = io.ErrUnexpectedEOF
		}
	}
	return value
}

func (g *gzipReader) readHeader() error {
	const hasChecksum, hasExtra, hasName, hasComment = 2, 4, 8, 16
	g.restart()
	// Tape and block devices pad a file with zeros.
	for {
		if err := g.refill(); err != nil {
			return err
		}
		if g.bit == 8*g.inputEnd {
			return io.EOF
		}
		if g.in[g.bit/8] != 0 {
			break
		}
		g.bit += 8
	}
	for _, b := range []byte(GzipMagic) {
		if g.field(1) != uint32(b) && g.err == nil {
			return errTrailing
		}
	}
	flags := g.field(1)
	g.field(6)
	if flags&hasExtra != 0 {
		g.field(int(g.field(2)))
	}
	for _, text := range []uint32{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = g.field(1) != 0
		}
	}
	if flags&hasChecksum != 0 {
		g.field(2)
	}
	g.inMember, g.checksum, g.size = true, 0, 0
	return g.err
}

func (g *gzipReader) readTrailer() error {
	g.alignToByte()
	g.err = nil
	if checksum, size := g.field(4), g.field(4); g.err == nil && (checksum != g.checksum || size != g.size) {
		return errChecksum
	}
	return g.err
}
