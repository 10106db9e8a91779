package outlet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/input"
)

// A Folder is a Destination of part files, whose names sort in the order they were written.
type Folder string

// Name returns the path.
func (f Folder) Name() string { return filepath.Clean(string(f)) }

// Connect makes the folder. One that is overwritten keeps its parts until the first new one is committed.
func (f Folder) Connect(_ context.Context, options Options) (Sink, error) {
	dir := f.Name()
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fault.Request("%s is a file, and a stream writes a folder of part files: name another, or leave out -o", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, input.CannotWrite(dir, err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, input.CannotWrite(dir, err)
	}
	isShown := func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }
	if !options.Resumes && !options.Overwrite && slices.ContainsFunc(entries, isShown) {
		return nil, errNotEmpty(dir)
	}
	return &folderSink{dir: dir, extension: options.Extension, overwrites: options.Overwrite}, nil
}

func errNotEmpty(dir string) error {
	return fault.Request("the folder %s is not empty: name another, or add --overwrite to replace its part files", dir)
}

type folderSink struct {
	dir, extension string
	overwrites     bool
	name           string
	file           *os.File // nil once the part is prepared
}

// hidden is where a part is until it is committed. Readers of a folder skip such names.
func (s *folderSink) hidden() string { return filepath.Join(s.dir, "."+s.name+".tmp") }

func (s *folderSink) nameOf(part int64) string { return fmt.Sprintf("part-%09d%s", part, s.extension) }

func (s *folderSink) Begin(_ context.Context, part int64) (_ io.Writer, err error) {
	s.name = s.nameOf(part)
	s.file, err = os.Create(s.hidden())
	return s.file, input.CannotWrite(s.dir, err)
}

func (s *folderSink) Prepare(context.Context) ([]byte, error) {
	if err := errors.Join(s.file.Sync(), SyncFolder(s.dir)); err != nil {
		return nil, input.CannotWrite(s.dir, err)
	}
	err := s.file.Close()
	s.file = nil
	return []byte(s.name), input.CannotWrite(s.dir, err)
}

func (s *folderSink) removeOlderParts() error {
	entries, err := os.ReadDir(s.dir)
	isPart := regexp.MustCompile(`^part-\d{9,}\.`)
	for _, entry := range entries {
		if err != nil || !isPart.MatchString(entry.Name()) {
			continue
		}
		if !s.overwrites {
			return errNotEmpty(s.dir)
		}
		err = os.Remove(filepath.Join(s.dir, entry.Name()))
	}
	return input.CannotWrite(s.dir, err)
}

func (s *folderSink) Commit(context.Context) error {
	if s.name == s.nameOf(1) {
		if err := s.removeOlderParts(); err != nil {
			return err
		}
	}
	if err := os.Rename(s.hidden(), filepath.Join(s.dir, s.name)); err != nil {
		return input.CannotWrite(s.dir, err)
	}
	return input.CannotWrite(s.dir, SyncFolder(s.dir))
}

// Recover does not look for the part itself, which its reader may have taken away.
func (s *folderSink) Recover(ctx context.Context, receipt []byte) (bool, error) {
	s.name = filepath.Base(string(receipt))
	if _, err := os.Stat(s.hidden()); errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return true, s.Commit(ctx)
}

func (s *folderSink) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.hidden()))
}
