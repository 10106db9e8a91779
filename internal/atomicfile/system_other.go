//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func openNameless(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }
func giveName(*os.File, string) error                    { return errors.ErrUnsupported }
func startFlush(*os.File, int64, int64)                  {}
func keepOwner(*os.File, fs.FileInfo)                    {}
