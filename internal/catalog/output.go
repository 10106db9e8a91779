package catalog

import (
	"cmp"
	"io"
	"sync/atomic"

	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/table"
)

// A Replacement is output that will take the place of an older file, without leave to
// overwrite it. A format whose files hold several tables refuses if others would be lost.
type Replacement struct {
	io.Writer
	Path string
}

// ForOutput returns the format of that name or, without one, the format that path's
// extension says. It compresses if either ends in a codec's extension, as csv.gz does.
func (c Catalog) ForOutput(name, path string) (format.Format, error) {
	name, named := compress.Split(name)
	plain, implied := compress.Split(path)
	f, err := c.forOutput(name, plain)
	if err == nil && !f.HasGeometry {
		f = withWKT(f)
	}
	codec := cmp.Or(named, implied)
	switch {
	case err != nil || codec == nil:
		return f, err
	case !f.IsText:
		return f, fault.Request("%s is not a text format, so it cannot be written with %s: leave that extension out", f.Name, codec.Name)
	}
	return compressed(f, codec), nil
}

func (c Catalog) forOutput(name, path string) (format.Format, error) {
	if name != "" {
		return c.Named(name)
	}
	extension := extensionOf(path)
	if extension == "" {
		return c[0], nil
	}
	if f, ok := c.withExtension(extension); ok {
		return f, nil
	}
	if remedy := remedyFor(extension); remedy != "" {
		return format.Format{}, fault.Request("%s: %s", path, remedy)
	}
	return format.Format{}, fault.Request("cannot tell the format of %s from its extension: name one, as in --to csv", path)
}

func withWKT(f format.Format) format.Format {
	write := f.Write
	f.Write = func(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
		return write(run, out, features.WithWKT(source), options)
	}
	return f
}

func compressed(f format.Format, codec *compress.Codec) format.Format {
	write := f.Write
	f.Write = func(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
		sink := &gate{out: out}
		packer, err := codec.NewWriter(sink, run.Threads)
		if err != nil {
			return err
		}
		if err = write(run, packer, source, options); err != nil {
			// A proper ending would make part of a table pass for the whole.
			sink.shut.Store(true)
		}
		return cmp.Or(err, packer.Close())
	}
	return f
}

// A gate passes bytes on until it is shut, and then drops them.
type gate struct {
	out  io.Writer
	shut atomic.Bool
}

func (g *gate) Write(p []byte) (int, error) {
	if g.shut.Load() {
		return len(p), nil
	}
	return g.out.Write(p)
}
