// Package catalog goes from a file's name and first bytes to the format that reads or writes it.
package catalog

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
)

// A Catalog is the formats that a run knows. The first is the default.
type Catalog []format.Format

// Named returns the format of a name, as --from and --to take it.
func (c Catalog) Named(name string) (format.Format, error) {
	name = strings.ToLower(strings.TrimPrefix(name, "."))
	var names []string
	for _, f := range c {
		if names = append(names, f.Name); f.Name == name {
			return f, nil
		}
	}
	if f, ok := c.withExtension("." + name); ok {
		return f, nil
	}
	if remedy := remedyFor("." + name); remedy != "" {
		return format.Format{}, fault.Request("%s", remedy)
	}
	return format.Format{}, fault.Request("%q is not a known format: use one of %s", name, strings.Join(names, ", "))
}

func (c Catalog) withExtension(extension string) (format.Format, bool) {
	for _, f := range c {
		if slices.Contains(f.Extensions, extension) {
			return f, true
		}
	}
	return format.Format{}, false
}

// forInput goes by the format's name if there is one, and otherwise by the file's first bytes and extension.
func (c Catalog) forInput(name, path string, head []byte) (format.Format, error) {
	if name != "" {
		name, _ = compress.Split(name)
		return c.Named(name)
	}
	for _, f := range c {
		if f.Claims != nil && f.Claims(head) {
			return f, nil
		}
	}
	plain, _ := compress.Split(path)
	extension := extensionOf(plain)
	if f, ok := c.withExtension(extension); ok && !IsVague(extension) && (!f.IsText || containerOf(head) == "") {
		return f, nil
	}
	if container := containerOf(head); container != "" {
		return format.Format{}, refusal(path, extension, container)
	}
	if remedy := foreignRemedy(extension); remedy != "" {
		return format.Format{}, fault.Request("%s: %s", path, remedy)
	}
	if f, ok := c.withExtension(".json"); ok && startsAsJSON(head) {
		return f, nil
	}
	return c[0], nil
}

// IsVague reports an extension that stands for CSV in an output, but that an input of JSON may have too.
func IsVague(extension string) bool { return extension == ".txt" || extension == ".dat" }

// startsAsJSON recognises an object, or an array of them, in a file whose name says nothing.
func startsAsJSON(head []byte) bool {
	skip := func(token string) (found bool) {
		head, found = bytes.CutPrefix(bytes.TrimLeft(head, " \t\r\n"), []byte(token))
		return found
	}
	skip("\uFEFF")
	skip("[")
	return skip("{") && skip(`"`)
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }
