package window

import (
	"strings"
	"time"

	"github.com/tenon/tenon/internal/fault"
)

const forms = "fixed:1m, fixed:1m+15s, sliding:10m/1m, session:5m, or calendar:day, week, month or year"

// Parse reads fixed:SIZE[+OFFSET], sliding:SIZE/STEP, session:GAP or calendar:PERIOD.
// The zone applies to calendar windows. The caller supplies the reader of lengths, such as
// [time.ParseDuration], which keeps this package's imports light.
func Parse(form string, zone *time.Location, readLength func(string) (time.Duration, error)) (Scheme, error) {
	s, err := parse(strings.ToLower(form), zone, readLength)
	if err != nil {
		return Scheme{}, fault.Request("window %q: %w", form, err)
	}
	return s, nil
}

func parse(form string, zone *time.Location, readLength func(string) (time.Duration, error)) (Scheme, error) {
	name, rest, _ := strings.Cut(form, ":")
	name, rest = strings.TrimSpace(name), strings.TrimSpace(rest)
	withLengths := func(a, b string, scheme func(a, b time.Duration) (Scheme, error)) (Scheme, error) {
		first, err := readLength(strings.TrimSpace(a))
		if err != nil {
			return Scheme{}, err
		}
		second, err := readLength(strings.TrimSpace(b))
		if err != nil {
			return Scheme{}, err
		}
		return scheme(first, second)
	}
	switch {
	case name == "calendar":
		return Calendar(map[string]Period{"day": Day, "week": Week, "month": Month, "year": Year}[rest], zone)
	case name == "fixed" && rest != "":
		size, offset, hasOffset := strings.Cut(rest, "+")
		if !hasOffset {
			offset = "0s"
		}
		return withLengths(size, offset, Fixed)
	case name == "sliding" && strings.Contains(rest, "/"):
		size, step, _ := strings.Cut(rest, "/")
		return withLengths(size, step, Sliding)
	case name == "session" && rest != "":
		gap, err := readLength(rest)
		if err != nil {
			return Scheme{}, err
		}
		return Sessions(gap)
	}
	return Scheme{}, fault.Request("write %s", forms)
}
