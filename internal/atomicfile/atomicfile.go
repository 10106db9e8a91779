// Package atomicfile writes a file that appears whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tenon/tenon/internal/failpoint"
	"github.com/tenon/tenon/internal/input"
)

// A File is output that is not in place yet.
type File struct {
	name      string // as the user gave it
	target    string // with links followed; empty for a device or pipe, which is written directly
	temporary string // empty while the file has no name
	file      *os.File
	pacer     pacer
}

// Create starts a file that will replace any at path, and take its permissions.
func Create(path string) (*File, error) {
	f := &File{name: path}
	if err := failpoint.Do("create", f.create); err != nil {
		f.Discard()
		return nil, f.describe(err)
	}
	return f, nil
}

func (f *File) create() error {
	// Opening the older file also proves that the user may replace it.
	older, err := os.OpenFile(f.name, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		f.target = followDangling(f.name)
		return f.open(0o666)
	}
	if f.file = older; err != nil {
		return err
	}
	info, err := older.Stat()
	if err != nil || !info.Mode().IsRegular() || isDescriptor(f.name) {
		return errors.Join(err, appendTo(older, info))
	}
	if f.target, err = filepath.EvalSymlinks(f.name); errors.Join(err, older.Close()) != nil {
		return err
	}
	if err := f.open(0o600); err != nil {
		return err
	}
	keepOwner(f.file, info)
	return f.file.Chmod(info.Mode().Perm())
}

// followDangling returns the name of the file that path, if it is a link to none yet, would create.
func followDangling(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		dir, _ := filepath.Split(path)
		target = dir + target
	}
	return followDangling(target)
}

// isDescriptor reports a name for a file that is open already, such as one the shell redirected to.
func isDescriptor(path string) bool {
	dir := filepath.Dir(path)
	return dir == "/dev" || dir == "/dev/fd" || dir == "/proc/self/fd"
}

func appendTo(file *os.File, info fs.FileInfo) (err error) {
	if info != nil && info.Mode().IsRegular() {
		_, err = file.Seek(info.Size(), 0)
	}
	return err
}

func (f *File) open(mode fs.FileMode) (err error) {
	if f.file, err = openNameless(filepath.Dir(f.target), mode); err == nil {
		return nil
	}
	name := f.temporaryName()
	if f.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err == nil {
		f.temporary = name
	}
	return err
}

func (f *File) temporaryName() string {
	return filepath.Join(filepath.Dir(f.target), ".tenon-"+rand.Text()[:12]+".tmp")
}

func (f *File) describe(err error) error { return input.CannotWrite(f.name, err) }

func (f *File) Write(p []byte) (int, error) {
	if f.target != "" {
		f.pacer.before(f.file, len(p))
	}
	n, err := failpoint.Transfer("write", func() (int, error) { return f.file.Write(p) })
	return n, f.describe(err)
}

// Sync does every part of finishing the file that is likely to fail, so that
// several files can all be made ready before the first is put in place.
func (f *File) Sync() error {
	if f.target == "" {
		return nil
	}
	if err := f.pacer.finish(f.file); err != nil {
		return f.describe(err)
	}
	if err := failpoint.Do("sync", f.file.Sync); err != nil || f.temporary != "" {
		return f.describe(err)
	}
	name := f.temporaryName()
	if err := failpoint.Do("link", func() error { return giveName(f.file, name) }); err != nil {
		return f.describe(err)
	}
	f.temporary = name
	return nil
}

// Commit puts the file in place after Sync.
func (f *File) Commit() error {
	if err := f.file.Close(); err != nil || f.target == "" {
		return f.describe(err)
	}
	if err := failpoint.Do("rename", func() error { return os.Rename(f.temporary, f.target) }); err != nil {
		return f.describe(err)
	}
	f.temporary = ""
	return nil
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	f.pacer.stop()
	// The error that led here is the one to report.
	_ = f.file.Close()
	if f.temporary != "" {
		_ = os.Remove(f.temporary)
	}
}
