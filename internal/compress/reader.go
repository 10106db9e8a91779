package compress

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// Data may grow to any size up to freeBytes, and beyond that by at most
// maxGrowth times. Tables grow 2 to 50 times, and files made to fill a disk over 1,000.
const (
	freeBytes = 1 << 30
	maxGrowth = 500
)

// ErrTooLarge is data past the limit on decompressed size.
var ErrTooLarge = fmt.Errorf("it decompresses to over %d GB and over %d times its size, which is the limit: if that is right, decompress it first", freeBytes>>30, maxGrowth)

// Exceeds reports that packed bytes may not grow to unpacked ones.
func Exceeds(packed, unpacked int64) bool { return unpacked > freeBytes && unpacked/maxGrowth > packed }

type reader struct {
	io.ReadCloser
	ctx      context.Context
	name     string
	packed   *counter
	unpacked int64
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// NewReader decompresses every member or frame of r. Closing the result leaves r open.
func (c *Codec) NewReader(ctx context.Context, r io.Reader) (io.ReadCloser, error) {
	packed := &counter{Reader: r}
	decoder, err := c.decode(packed)
	if err != nil {
		return nil, err
	}
	return &reader{ReadCloser: decoder, ctx: ctx, name: c.Name, packed: packed}, nil
}

func (r *reader) Read(p []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	n, err := r.ReadCloser.Read(p)
	switch r.unpacked += int64(n); {
	case Exceeds(r.packed.bytes, r.unpacked):
		return 0, ErrTooLarge
	case err == nil || err == io.EOF:
		return n, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, fmt.Errorf("the %s data is cut short: copy or download the file again", r.name)
	}
	return n, fmt.Errorf("reading %s: %w", r.name, err)
}
