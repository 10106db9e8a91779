package tenon

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/table"
)

// A ReadOption says how to read an input.
type ReadOption func(*readSettings)

type readSettings struct {
	catalog.Options
	types []typeChoice
	nulls []string
	err   error
}

// A typeChoice names a type for some of a table's columns, by index.
type typeChoice func(scope columns.Scope) (map[int]string, error)

// InputFormat names the input's format, such as "csv" or "parquet", whatever its extension.
func InputFormat(name string) ReadOption { return func(s *readSettings) { s.Format = name } }

// Encoding names the encoding of a text file that is not UTF-8 and has no byte order mark, such as "windows-1252".
func Encoding(name string) ReadOption { return func(s *readSettings) { s.Encoding = name } }

// Delimiter sets what separates cells. By default it is found from the file.
func Delimiter(delimiter rune) ReadOption {
	return func(s *readSettings) { s.Delimiter, s.err = byte(delimiter), cmp.Or(s.err, checkDelimiter(delimiter)) }
}

func checkDelimiter(delimiter rune) error {
	if delimiter <= 0 || delimiter > '~' || delimiter == '"' || delimiter == '\n' || delimiter == '\r' {
		return fault.Request("%q cannot separate cells: a delimiter is one ASCII character, and not a quote or a line end", delimiter)
	}
	return nil
}

// NoQuotes reads quotes as ordinary characters.
func NoQuotes() ReadOption { return func(s *readSettings) { s.NoQuotes = true } }

// Skip sets the number of lines above the header. By default title lines are found and skipped with a warning.
func Skip(lines int) ReadOption {
	return func(s *readSettings) {
		if s.Skip = &lines; lines < 0 {
			s.err = fault.Request("cannot skip %d lines", lines)
		}
	}
}

// NoHeader reads the first row as data. The columns get the given names, or column1, column2 and so on.
func NoHeader(names ...string) ReadOption {
	names = slices.Clone(names)
	return func(s *readSettings) {
		if s.NoHeader = true; len(names) > 0 {
			s.Names = names
		}
	}
}

// Sheet names the sheet of a workbook to read. The default is the first.
func Sheet(name string) ReadOption { return func(s *readSettings) { s.Sheet = name } }

// Nulls names texts, such as "NA", that stand for a missing value in untyped columns. CSV output keeps them as they came.
func Nulls(markers ...string) ReadOption {
	markers = slices.Clone(markers)
	return func(s *readSettings) { s.nulls = append(s.nulls, markers...) }
}

// Type sets how a column is compared, and typed in typed output: "text",
// "integer", "number", "double", "boolean", "date", "timestamp", "duration",
// "epoch_s" or "epoch_ms". Dates and timestamps take a format, as in "date:%d/%m/%Y".
func Type[C ColumnName](column C, name string) ReadOption {
	return chooseTypes(func(scope columns.Scope) (map[int]string, error) {
		index, err := scope.FindStored(refOf(column))
		return map[int]string{index: name}, err
	})
}

// TypesFrom is [Type] for columns that are not known in advance. Given their
// names, choose returns a type for each, or "" to leave one as it is.
func TypesFrom(choose func(columns []string) ([]string, error)) ReadOption {
	return chooseTypes(func(scope columns.Scope) (map[int]string, error) {
		names, err := choose(table.Schema{Fields: scope.Fields}.Names())
		types := map[int]string{}
		for index, name := range names[:min(len(names), len(scope.Fields))] {
			if name != "" {
				types[index] = name
			}
		}
		return types, err
	})
}

func chooseTypes(choice typeChoice) ReadOption {
	return func(s *readSettings) { s.types = append(s.types, choice) }
}

// Layer names the layer of a GeoPackage to read. One with a single layer of features needs none.
func Layer(name string) ReadOption { return func(s *readSettings) { s.Layer = name } }

// CRS declares the coordinate system of an input's geometry, or of its column of WKT called geometry:
// a code such as "EPSG:4326", WKT or PROJJSON. It never converts coordinates.
func CRS(system string) ReadOption {
	return func(s *readSettings) {
		if s.CRS = geo.ParseCRS(system); !s.CRS.IsDefined() {
			s.err = cmp.Or(s.err, fault.Request("%.60q is not a known coordinate system: give a code such as EPSG:4326, WKT or PROJJSON", system))
		}
	}
}

func settingsOf(options []ReadOption) (settings readSettings) {
	for _, option := range options {
		option(&settings)
	}
	return settings
}
