//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func openNameless(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }
func giveName(*os.File, string) error                    { return errors.ErrUnsupported }
func keepOwner(*os.File, fs.FileInfo)                    {}

type pacer struct{}

func (pacer) before(*os.File, int)  {}
func (pacer) finish(*os.File) error { return nil }
func (pacer) stop()                 {}
