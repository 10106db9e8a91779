// Package catalog goes from a file's name and first bytes to the format that reads or writes it.
package catalog

import (
	"path/filepath"
	"slices"
	"strings"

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

// ForOutput returns the format of that name or, without one, the format that path's extension says.
func (c Catalog) ForOutput(name, path string) (format.Format, error) {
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
	return format.Format{}, fault.Request("cannot tell the format of %s from its extension: name one, as in --to csv", path)
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }
