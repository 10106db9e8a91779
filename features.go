package tenon

import (
	"cmp"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/geo"
)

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
