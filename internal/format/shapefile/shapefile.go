// Package shapefile reads and writes ESRI Shapefiles: shapes in the .shp, their
// offsets in the .shx, attributes in the .dbf, its encoding in the .cpg and the coordinate system in the .prj.
package shapefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/internal/format"
)

// Format is the Shapefile.
var Format = format.Format{Name: "shapefile", Extensions: []string{".shp"}, Claims: claims, HasGeometry: true, Open: open, Write: write}

const (
	fileCode = "\x00\x00\x27\x0a"
	version  = 1000
	// headerBytes is the size of the header of both the .shp and the .shx.
	headerBytes = 100
	// entryBytes is the size of an entry of the .shx, and of a record's header in the .shp.
	entryBytes = 8
)

// Counts of 16-bit words, and record numbers, are big-endian. All else is little-endian.
var (
	big    = binary.BigEndian
	little = binary.LittleEndian
)

func claims(head []byte) bool { return bytes.HasPrefix(head, []byte(fileCode)) }

// sibling returns the name of another of a Shapefile's files, in the case that it has or else in that of the .shp.
func sibling(path, extension string) string {
	own := filepath.Ext(path)
	names := [2]string{strings.TrimSuffix(path, own) + extension, strings.TrimSuffix(path, own) + strings.ToUpper(extension)}
	if own == ".SHP" {
		names[0], names[1] = names[1], names[0]
	}
	for _, name := range names {
		if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
			return name
		}
	}
	return names[0]
}
