package catalog

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/format/parts"
	"github.com/tenon/tenon/internal/input"
)

// Options say how to read an input.
type Options struct {
	format.ReadOptions
	// Format is a name, or empty.
	Format string
}

// An Input is an opened table.
type Input = parts.Input

// OpenPath opens a file, a folder of files, or the files that a glob matches.
func (c Catalog) OpenPath(run *flow.Run, path string, options Options) (Input, error) {
	open := func(path string, threads int) (Input, error) {
		file, err := input.Open(run.Context, path, run.TempDir)
		if err != nil {
			return nil, err
		}
		file.Threads, file.Memory, file.Pool = threads, run.Memory, run.Pool
		return c.Open(run.Context, file, options)
	}
	files, err := parts.Find(run.Context, path)
	if err != nil {
		return nil, err
	}
	if files == nil {
		return open(path, run.Threads)
	}
	return parts.Open(run, path, files, open)
}

// Open reads the top of a file. The file is closed with the result, or at once on failure.
func (c Catalog) Open(ctx context.Context, file *input.File, options Options) (Input, error) {
	in := &fileInput{File: file}
	err := flow.Guard(func() (err error) {
		in.Reader, err = c.open(ctx, file, options)
		return err
	})
	if err != nil {
		_ = file.Close() // it was only read
		return nil, in.blame(err)
	}
	in.closer, _ = in.Reader.(io.Closer)
	in.Reader = features.Declare(in.Reader, options.CRS)
	return in, nil
}

// claimBytes is how much of a file a format is shown to recognise it by.
const claimBytes = 4096

func (c Catalog) open(ctx context.Context, file *input.File, options Options) (format.Reader, error) {
	head, err := decompress(ctx, file)
	if err != nil {
		return nil, err
	}
	if len(head) == 0 && len(options.Names) == 0 {
		return nil, fmt.Errorf("%s %w: it names no columns", file.Name, input.ErrEmpty)
	}
	f, err := c.forInput(options.Format, file.Name, head)
	if err != nil {
		return nil, err
	}
	if f.IsText {
		if err := decodeText(file, head, options.Encoding); err != nil {
			return nil, err
		}
	}
	return f.Open(ctx, file, options.ReadOptions)
}

// typicalGrowth is how much larger than its compressed file a table is taken to be.
const typicalGrowth = 4

// decompress makes file give its plain bytes, and returns the first of them.
func decompress(ctx context.Context, file *input.File) ([]byte, error) {
	head, err := file.Peek(claimBytes)
	codec := compress.Of(head)
	if err != nil || codec == nil {
		return head, err
	}
	if err := file.Decode(typicalGrowth, func(r io.Reader) (io.Reader, error) { return codec.NewReader(ctx, r) }); err != nil {
		return nil, err
	}
	return file.Peek(claimBytes)
}

// decodeText leaves UTF-8 files as they are, so that they are still read in parallel.
func decodeText(file *input.File, head []byte, name string) error {
	var decoder transform.Transformer = transform.Nop
	if name != "" {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return fault.Request("%q is not a known encoding: try windows-1252, latin1, utf-16le, shift_jis or gbk", name)
		}
		if encoding != unicode.UTF8 {
			decoder = encoding.NewDecoder()
		}
	}
	if mark := "\uFEFF"; bytes.HasPrefix(head, []byte(mark)) {
		file.Skip(len(mark))
		return nil
	}
	if decoder == transform.Nop && (len(head) == 0 || head[0] < 0xFE) {
		return nil
	}
	return file.Decode(1, func(r io.Reader) (io.Reader, error) {
		return transform.NewReader(r, unicode.BOMOverride(decoder)), nil
	})
}
