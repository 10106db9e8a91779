package expr

// STPoint is the place at a longitude and a latitude, in degrees on WGS 84.
func STPoint(lon, lat Expr) Expr { return call("st_point", lon, lat) }

// STPointIn is a point in another coordinate system, such as "EPSG:3857".
func STPointIn(x, y Expr, crs string) Expr { return call("st_point", x, y, Text(crs)) }

// STIntersects is true if two geometries have a point in common, if only on their boundaries.
func STIntersects(a, b Expr) Expr { return call("st_intersects", a, b) }

// STWithin is true if no part of a is outside b, and a is not wholly on b's boundary.
func STWithin(a, b Expr) Expr { return call("st_within", a, b) }

// STContains is true if b is within a, as [STWithin] has it.
func STContains(a, b Expr) Expr { return call("st_contains", a, b) }

// STDistance is the least distance between two geometries: in metres on the
// sphere for longitude and latitude, and otherwise in the units of the coordinates.
func STDistance(a, b Expr) Expr { return call("st_distance", a, b) }

// STDWithin is true if [STDistance] is at most distance.
func STDWithin(a, b, distance Expr) Expr { return call("st_dwithin", a, b, distance) }
