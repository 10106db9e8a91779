// Package scratch makes private temporary files that do not outlive the process.
package scratch

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tenon/tenon/internal/failpoint"
)

// A File is a temporary file that only its creator can read.
type File struct {
	file  *os.File
	named bool
}

// Create makes a file in dir, or in the system's temporary folder if dir is empty.
func Create(dir string) (*File, error) {
	f := new(File)
	err := failpoint.Do("create temporary", func() (err error) {
		f.file, err = os.CreateTemp(dir, "tenon-*")
		return err
	})
	if err != nil {
		return nil, explain("make", err)
	}
	// Without a name the file goes with the process, however that ends. Windows refuses this.
	f.named = os.Remove(f.file.Name()) != nil
	return f, nil
}

func explain(verb string, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("cannot %s a temporary file (choose another folder with --temp-dir): %w", verb, err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := failpoint.Transfer("write temporary", func() (int, error) { return f.file.Write(p) })
	return n, explain("write", err)
}

// WriteAt is as for an os.File.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := failpoint.Transfer("write temporary", func() (int, error) { return f.file.WriteAt(p, offset) })
	return n, explain("write", err)
}

// ReadAt is as for an os.File.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := failpoint.Transfer("read temporary", func() (int, error) { return f.file.ReadAt(p, offset) })
	return n, explain("read", err)
}

// Name returns the name that the file was created with.
func (f *File) Name() string { return f.file.Name() }

// Close deletes the file.
func (f *File) Close() error {
	err := f.file.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
