package catalog

import (
	"errors"
	"fmt"
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
)

// A fileInput is a format's reader with the file that it reads.
type fileInput struct {
	format.Reader
	*input.File
	closer io.Closer // of the reader, or nil
}

func (in *fileInput) Close() (err error) {
	if in.closer != nil {
		err = in.closer.Close()
	}
	return errors.Join(err, in.File.Close())
}

func (in *fileInput) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	if request.Again {
		if _, err := in.Random(); err != nil {
			return err
		}
	}
	return in.Reader.Read(run, request, consume)
}

// blame takes a panic while opening a file for damage to it.
func (in *fileInput) blame(err error) error {
	if _, ok := errors.AsType[*flow.PanicError](err); ok {
		return fmt.Errorf("%s is damaged: %w", in.Name, err)
	}
	return err
}
