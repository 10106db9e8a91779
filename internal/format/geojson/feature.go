package geojson

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/kernel"
)

// A feature is where the members of one are.
type feature struct {
	id         []byte
	geometry   kernel.Span
	hasForeign bool
}

// A scanner reads the value at text[at], and returns where it ends.
type scanner func(text []byte, at int) (int, error)

const (
	seenType = 1 << iota
	seenID
	seenProperties
	seenGeometry
)

func (f *feature) scan(text []byte, start int, properties, geometry scanner) (int, error) {
	seen := 0
	end, err := json.Members(text, start, func(name []byte, at int) (end int, err error) {
		member, read := 0, json.SkipValue
		switch string(name) {
		case "type":
			member = seenType
		case "id":
			member = seenID
		case "properties":
			member, read = seenProperties, properties
		case "geometry":
			member, read = seenGeometry, geometry
		}
		if seen&member != 0 {
			return at, fmt.Errorf("the feature has two members named %q: remove one", name)
		}
		// PHP writes an object with no members as [].
		if seen |= member; at < len(text) && text[at] == 'n' || member == seenProperties && bytes.HasPrefix(text[at:], []byte("[]")) {
			f.hasForeign = f.hasForeign || member == 0
			return json.SkipValue(text, at)
		}
		if end, err = read(text, at); err != nil {
			return end, err
		}
		switch value := text[at:end]; {
		case member == 0:
			f.hasForeign = true
		case member == seenID:
			f.id = value
		case member == seenGeometry && value[0] != '{':
			return at, errors.New("a feature's geometry is an object or null")
		case member == seenGeometry:
			f.geometry = kernel.NewSpan(at, len(value))
		case member == seenType && !bytes.EqualFold(value, []byte(`"Feature"`)):
			return at, fmt.Errorf("expected a Feature but found the type %.40s; --from json reads other JSON", value)
		}
		return end, nil
	})
	if err == nil && seen&(seenType|seenProperties) == 0 {
		return start, errors.New("expected a Feature but found an object without a type or properties; --from json reads other JSON")
	}
	return end, err
}

// skipChecked passes over a geometry that the survey has checked. The usual one ends at its first brace.
func skipChecked(text []byte, at int) (int, error) {
	if n := bytes.IndexByte(text[at:], '}'); n > 0 {
		inside := text[at+1 : at+n]
		if bytes.IndexByte(inside, '{') < 0 && bytes.IndexByte(inside, '\\') < 0 && bytes.Count(inside, []byte(`"`))%2 == 0 {
			return at + n + 1, nil
		}
	}
	return json.SkipValue(text, at)
}

// appendID makes an object of an id, so that ids are typed and kept as properties are.
func appendID(dst, id []byte) []byte { return append(append(append(dst, `{"id":`...), id...), '}') }
