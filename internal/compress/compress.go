// Package compress reads and writes files compressed as a whole with gzip or zstd.
package compress

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"

	"github.com/tenon/tenon/internal/compress/inflate"
)

// A Codec is one kind of compression.
type Codec struct {
	Name       string
	extensions []string
	claims     func(head []byte) bool
	decode     func(r io.Reader) (io.ReadCloser, error)
	// NewWriter compresses on that many threads. Closing the result leaves w open.
	NewWriter func(w io.Writer, threads int) (io.WriteCloser, error)
}

var codecs = [...]Codec{
	{"gzip", []string{".gz", ".gzip"}, isGzip, readGzip, writeGzip},
	{"zstd", []string{".zst", ".zstd"}, isZstd, readZstd, writeZstd},
}

// Of returns the codec of a file that starts with head, or nil.
func Of(head []byte) *Codec {
	for i := range codecs {
		if codecs[i].claims(head) {
			return &codecs[i]
		}
	}
	return nil
}

// Split returns a name without any extension of a codec, and that codec or nil.
func Split(name string) (string, *Codec) {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		for i := range codecs {
			if slices.Contains(codecs[i].extensions, strings.ToLower(name[dot:])) {
				return name[:dot], &codecs[i]
			}
		}
	}
	return name, nil
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte(inflate.GzipMagic)) }

// isZstd also accepts a skippable frame, which parallel compressors put first.
func isZstd(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) || len(head) >= 4 && head[0]>>4 == 5 && string(head[1:4]) == "\x2a\x4d\x18"
}

func readGzip(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(inflate.NewGzipReader(r)), nil
}

// readZstd starts no goroutines: the workers of a scan take turns to read while the others parse.
func readZstd(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func writeGzip(w io.Writer, threads int) (io.WriteCloser, error) {
	const blockBytes = 1 << 20
	writer := pgzip.NewWriter(w)
	return writer, writer.SetConcurrency(blockBytes, threads)
}

func writeZstd(w io.Writer, threads int) (io.WriteCloser, error) {
	const windowBytes = 1 << 20 // each thread holds a few windows
	return zstd.NewWriter(w, zstd.WithEncoderConcurrency(threads), zstd.WithConcurrentBlocks(true), zstd.WithWindowSize(windowBytes), zstd.WithZeroFrames(true))
}
