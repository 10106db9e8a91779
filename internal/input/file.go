// Package input gives formats one view of the bytes they read, whether those
// come from a file, a pipe or a decompressor.
package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tenon/tenon/internal/failpoint"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/pipes"
	"github.com/tenon/tenon/internal/scratch"
)

// A File is a source of bytes. It is not safe for concurrent use, but what Random returns is.
type File struct {
	// Name is what messages call the file.
	Name string
	// Path is where it was opened from, or empty.
	Path string
	// Threads limits the threads that opening and decoding the file may use. Zero is one for each core.
	Threads int
	// Memory is the run's limit, or zero. A format that has to hold the whole file counts that in Pool.
	Memory int64
	Pool   *mem.Pool

	tempDir string
	random  *io.SectionReader // nil for a pipe
	head    []byte            // what Peek took from a pipe
	rest    io.Reader         // the pipe behind head; nil once handed out
	size    int64
	closers []io.Closer
}

// Open opens a file, which may be a named pipe.
func Open(ctx context.Context, path, tempDir string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Describe(path, err)
	}
	f := FromReader(ctx, path, file, tempDir)
	f.Path, f.closers = path, append(f.closers, file)
	return f, nil
}

// FromReader reads r from its current position. Close does not close r.
func FromReader(ctx context.Context, name string, r io.Reader, tempDir string) *File {
	f := &File{Name: name, tempDir: tempDir, size: -1}
	if f.random = remainder(r); f.random != nil {
		f.size = f.random.Size()
	} else {
		pipes.Widen(r)
		f.rest = &pipe{ctx: ctx, from: r}
	}
	return f
}

type randomReader interface {
	io.ReaderAt
	io.Seeker
}

// IsRandom reports that r can be read at any offset, so FromReader will not use it up.
func IsRandom(r io.Reader) bool {
	if file, ok := r.(*os.File); ok {
		// Devices and the files of /proc can seek, but not to their true end.
		info, err := file.Stat()
		return err == nil && info.Mode().IsRegular() && info.Size() > 0
	}
	_, ok := r.(randomReader)
	return ok
}

// remainder returns what is left of r if that can be read at any offset.
func remainder(r io.Reader) *io.SectionReader {
	if !IsRandom(r) {
		return nil
	}
	seekable := r.(randomReader)
	start, startErr := seekable.Seek(0, io.SeekCurrent)
	end, endErr := seekable.Seek(0, io.SeekEnd)
	if _, err := seekable.Seek(start, io.SeekStart); errors.Join(startErr, endErr, err) != nil {
		return nil
	}
	return io.NewSectionReader(unshrinking{seekable}, start, end-start)
}

// unshrinking is read only within the size it had when opened, so an early end is an error.
type unshrinking struct{ io.ReaderAt }

func (u unshrinking) ReadAt(p []byte, offset int64) (int, error) {
	n, err := failpoint.Transfer("read", func() (int, error) { return u.ReaderAt.ReadAt(p, offset) })
	if n < len(p) && errors.Is(err, io.EOF) {
		err = errors.New("the file became shorter while it was being read")
	}
	return n, err
}

// Size returns the number of bytes, an estimate for a decoded file, or -1 for a pipe.
func (f *File) Size() int64 { return f.size }

// IsPipe reports that the bytes can be read only once, and in order, until Random is called.
func (f *File) IsPipe() bool { return f.random == nil }

// Peek returns the first n bytes, or all of a shorter file.
func (f *File) Peek(n int) ([]byte, error) {
	if f.random != nil {
		head := make([]byte, min(int64(n), f.random.Size()))
		if _, err := io.ReadFull(io.NewSectionReader(f.random, 0, int64(len(head))), head); err != nil {
			return nil, Describe(f.Name, err)
		}
		return head, nil
	}
	if lacking := n - len(f.head); lacking > 0 && f.rest != nil {
		head := bytes.NewBuffer(f.head)
		if _, err := io.CopyN(head, f.rest, int64(lacking)); err != nil && !errors.Is(err, io.EOF) {
			return nil, Describe(f.Name, err)
		}
		f.head = head.Bytes()
	}
	return f.head[:min(n, len(f.head))], nil
}

// Stream returns a reader of the whole file. A pipe has only one.
func (f *File) Stream() (io.Reader, error) {
	if f.random != nil {
		return io.NewSectionReader(f.random, 0, f.random.Size()), nil
	}
	if f.rest == nil {
		return nil, fmt.Errorf("%s has been read already and cannot be read again", f.Name)
	}
	stream := io.MultiReader(bytes.NewReader(f.head), f.rest)
	f.rest = nil
	return stream, nil
}

// Random returns the file for reading at any offset. It first copies a pipe to a temporary file.
func (f *File) Random() (*io.SectionReader, error) {
	if f.random != nil {
		return f.random, nil
	}
	stream, err := f.Stream()
	if err != nil {
		return nil, err
	}
	spool, err := scratch.Create(f.tempDir)
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, spool)
	if f.size, err = io.Copy(spool, stream); err != nil {
		return nil, fmt.Errorf("%s, while copying it to a temporary file: %w", f.Name, err)
	}
	f.random, f.head = io.NewSectionReader(spool, 0, f.size), nil
	return f.random, nil
}

// Decode turns f into a pipe of what decoder makes of its bytes, which are
// expected to grow by about growth times. A decoder that is an io.Closer is closed with f.
func (f *File) Decode(growth int64, decoder func(io.Reader) (io.Reader, error)) error {
	stream, err := f.Stream()
	if err != nil {
		return err
	}
	decoded, err := decoder(stream)
	if err != nil {
		return Describe(f.Name, err)
	}
	if closer, ok := decoded.(io.Closer); ok {
		f.closers = append(f.closers, closer)
	}
	f.random, f.head, f.rest = nil, nil, decoded
	if f.size > 0 {
		f.size *= growth
	}
	return nil
}

// Close releases the file and any temporary copy.
func (f *File) Close() (err error) {
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer.Close())
	}
	f.closers = nil
	return err
}

// Skip drops the first n bytes, which Peek has returned.
func (f *File) Skip(n int) {
	if f.random == nil {
		f.head = f.head[n:]
		return
	}
	f.random = io.NewSectionReader(f.random, int64(n), f.random.Size()-int64(n))
}

// Load reads size bytes at an offset into a. Errors call the file name.
func Load(a *mem.Arena, name string, file io.ReaderAt, offset, size int64) ([]byte, error) {
	data := mem.Make[byte](a, int(size))
	if _, err := io.ReadFull(io.NewSectionReader(file, offset, size), data); err != nil {
		return nil, Describe(name, err)
	}
	return data, nil
}
