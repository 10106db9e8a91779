// Package scratch makes private temporary files that do not outlive the process.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// A File is a temporary file that only its creator can read.
type File struct {
	*os.File
	named bool
}

// Create makes a file in dir, or in the system's temporary folder if dir is empty.
func Create(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, "tenon-*")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (choose a folder with --temp-dir): %w", err)
	}
	// Without a name the file goes with the process, however that ends. Windows refuses this.
	return &File{file, os.Remove(file.Name()) != nil}, nil
}

// Close deletes the file.
func (f *File) Close() error {
	err := f.File.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
