package column

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/snappy"
	"github.com/tenon/tenon/internal/mem"
)

var errWrongSize = errors.New("it has not the size that its header states")

// DecodeAll is safe for concurrent use and starts no goroutine.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress returns the size bytes that data holds, in a. They end on a word
// boundary, so that the fixed-width values at the end of a page are aligned.
// It leaves off the last unneeded bytes, a multiple of eight.
func decompress(a *mem.Arena, codec format.CompressionCodec, data []byte, size, unneeded int) ([]byte, error) {
	padding := -size & 7
	out := mem.Make[byte](a, padding+size)[padding:]
	if size == 0 {
		return out, nil
	}
	var n int
	var err error
	switch codec {
	case format.Uncompressed:
		n = copy(out, data)
	case format.Snappy:
		n, err = size, snappy.Decode(out, data, size-unneeded)
	case format.Zstd:
		n, err = unzstd(out, data)
	case format.Gzip:
		n, err = gunzip(out, data)
	case format.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(data)), out)
	case format.Lz4, format.Lz4Raw:
		// The older of the two codecs was written both with Hadoop's frames and without.
		if n = unframeLZ4(out, data); n != size {
			n, err = lz4.UncompressBlock(data, out)
		}
	default:
		return nil, fmt.Errorf("compression %s is not supported: save the file with snappy or zstd", codec)
	}
	if err == nil && n != size {
		err = errWrongSize
	}
	if err != nil {
		return nil, meta.Corrupt("a %s page: %w", codec, err)
	}
	return out[:size-unneeded], nil
}

func unzstd(out, data []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	decoded, err := decoder.DecodeAll(data, out[:0])
	return len(decoded), err
}

func gunzip(out, data []byte) (int, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return 0, err
	}
	n, err := io.ReadFull(r, out)
	if err == nil {
		_, err = r.Read(make([]byte, 1)) // the checksum is verified at the end
		if errors.Is(err, io.EOF) {
			return n, nil
		}
	}
	return 0, err
}

// unframeLZ4 decodes blocks that each follow their two sizes, and returns 0 if data is not that.
func unframeLZ4(out, data []byte) (n int) {
	for len(data) > 0 {
		if len(data) < 8 {
			return 0
		}
		size, compressed := int64(binary.BigEndian.Uint32(data)), int64(binary.BigEndian.Uint32(data[4:]))
		if data = data[8:]; compressed > int64(len(data)) || size > int64(len(out)-n) {
			return 0
		}
		decoded, err := lz4.UncompressBlock(data[:compressed], out[n:])
		if err != nil || int64(decoded) != size {
			return 0
		}
		n, data = n+decoded, data[compressed:]
	}
	return n
}
