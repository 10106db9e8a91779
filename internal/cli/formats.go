package cli

import (
	"github.com/tenon/tenon"
	"github.com/tenon/tenon/format/geopackage"
	"github.com/tenon/tenon/format/xlsx"
)

// optionalFormats are those that the library leaves out unless asked.
func optionalFormats() []tenon.Format {
	return []tenon.Format{xlsx.Format, geopackage.Format}
}
