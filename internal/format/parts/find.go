package parts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/input"
)

// A File is one part of a table.
type File struct {
	Path string
	Size int64
	keys []key
}

// A key is a key=value folder above a file. An empty value is missing.
type key struct{ name, value string }

// Find returns the files in a folder, or those that a glob matches, in name
// order. It returns none for the name of one file, whether that exists or not.
func Find(ctx context.Context, path string) ([]File, error) {
	f := finder{ctx: ctx, seen: map[string]bool{}}
	root, pattern := splitGlob(path)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		root, pattern = path, nil
	case err == nil || len(pattern) == 0:
		return nil, nil
	}
	if err := f.search(cmp.Or(root, "."), pattern, trailingKeys(root)); err != nil {
		return nil, err
	}
	switch {
	case len(f.files) == 0 && len(pattern) == 0:
		return nil, fmt.Errorf("%s is a folder with no files to read", path)
	case len(f.files) == 0:
		return nil, fmt.Errorf("%s: no file has that name or matches it as a glob", path)
	}
	slices.SortFunc(f.files, func(a, b File) int { return cmp.Or(compareNames(a.Path, b.Path), cmp.Compare(a.Path, b.Path)) })
	if len(pattern) == 0 {
		return f.files, ofOneKind(path, f.files)
	}
	return f.files, nil
}

// splitGlob returns the folder that path starts in, and its names from the first that is a pattern.
func splitGlob(path string) (root string, pattern []string) {
	path = filepath.ToSlash(path)
	for at := 0; ; {
		special := strings.IndexAny(path[at:], "*?[")
		if special < 0 {
			return path, nil
		}
		start := strings.LastIndexByte(path[:at+special], '/') + 1
		pattern = strings.FieldsFunc(path[start:], func(r rune) bool { return r == '/' })
		if _, err := os.Stat(path[:start] + pattern[0]); err != nil {
			return path[:start], pattern
		}
		at = start + len(pattern[0])
	}
}

type finder struct {
	ctx   context.Context
	files []File
	seen  map[string]bool
}

// search adds what the pattern matches in a folder, or without one everything there.
func (f *finder) search(folder string, pattern []string, keys []key) error {
	if err := context.Cause(f.ctx); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return input.Describe(folder, err)
	}
	anyDepth := len(pattern) > 0 && pattern[0] == "**"
	if anyDepth {
		if err := f.search(folder, pattern[1:], keys); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		name, rest := entry.Name(), pattern
		if len(pattern) == 0 && (name == "_delta_log" || name == ".hoodie") {
			return fmt.Errorf("%s has a %s, which says which of its files still count: export the table to plain files first", folder, name)
		}
		matches := !isAside(name)
		if len(pattern) > 0 && !anyDepth {
			wanted := matches || name[0] == pattern[0][0]
			if matches, err = filepath.Match(pattern[0], name); err != nil {
				return fmt.Errorf("%s: no file has that name, and as a glob it has a %w", filepath.Join(folder, pattern[0]), err)
			}
			matches, rest = matches && wanted, pattern[1:]
		}
		if matches {
			if err := f.visit(filepath.Join(folder, name), rest, keys); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) visit(path string, pattern []string, keys []key) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(pattern) > 0:
	case err != nil:
		return input.Describe(path, err)
	case info.IsDir():
		if k, ok := parseKey(filepath.Base(path)); ok {
			keys = append(slices.Clip(keys), k)
		}
		return f.search(path, pattern, keys)
	case len(pattern) > 0 || f.seen[path]:
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file, so it cannot be one part of a table", path)
	default:
		f.files, f.seen[path] = append(f.files, File{path, info.Size(), keys}), true
	}
	return nil
}

// isAside recognises what programs leave beside a table: hidden files, checksums,
// a spreadsheet's lock, and markers such as _SUCCESS and _temporary.
func isAside(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.ContainsAny(name, ".=") ||
		strings.HasPrefix(name, "~$") || strings.HasSuffix(name, ".crc") || name == "Thumbs.db" || name == "desktop.ini"
}

func parseKey(folder string) (key, bool) {
	name, value, found := strings.Cut(folder, "=")
	if value == "__HIVE_DEFAULT_PARTITION__" {
		value = ""
	}
	return key{Unescape(name), Unescape(value)}, found && name != ""
}

// Unescape decodes the percent signs in a folder's name. It leaves one such as 50% as it is.
func Unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// trailingKeys returns the key=value folders that a path ends in.
func trailingKeys(folder string) []key {
	folder = filepath.Clean(folder)
	if k, ok := parseKey(filepath.Base(folder)); ok {
		return append(trailingKeys(filepath.Dir(folder)), k)
	}
	return nil
}

// ofOneKind keeps a README, or a folder of unrelated files, from becoming rows.
func ofOneKind(folder string, files []File) error {
	kind := func(f File) string {
		plain, _ := compress.Split(f.Path)
		if extension := strings.ToLower(filepath.Ext(plain)); strings.Trim(extension, ".0123456789") != "" {
			return extension
		}
		return ""
	}
	for _, f := range files {
		if kind(f) != kind(files[0]) {
			named := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return kind(f) == "" || kind(f) == ".md" })
			likely := ".csv"
			if len(named) > 0 {
				likely = filepath.Ext(slices.MaxFunc(named, func(a, b File) int { return cmp.Compare(a.Size, b.Size) }).Path)
			}
			return fmt.Errorf("%s holds files of different kinds, such as %s and %s: choose some with a glob, as in '%s'",
				folder, files[0].Path, f.Path, filepath.Join(folder, "**", "*"+likely))
		}
	}
	return nil
}

// compareNames orders runs of digits by their value, so that part-2 comes before part-10.
func compareNames(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		var order int
		if restA != a && restB != b {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(len(x)-len(y), cmp.Compare(x, y))
		} else {
			order, restA, restB = cmp.Compare(a[0], b[0]), a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}
