package geo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/geo/registry"
)

// A CRS is a coordinate system, as some file or user spelled it. The zero value is an unknown one.
type CRS struct {
	definition string
	form       form
	// code is the authority and number that the definition states, such as "EPSG:4326".
	code, name string
}

type form uint8

const (
	otherForm form = iota
	codeForm
	wktForm
	jsonForm
)

const wgs84Code = "EPSG:4326"

// WGS84 returns longitude and latitude on WGS 84.
func WGS84() CRS { return ParseCRS("OGC:CRS84") }

// ParseCRS reads a code such as EPSG:4326, its URN or URL, WKT or PROJJSON. Any other text is a system equal only to itself.
func ParseCRS(definition string) CRS {
	c := CRS{definition: strings.TrimFunc(definition, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })}
	var described projJSON
	if code := parseCode(c.definition); code != "" {
		c.form, c.definition, c.code = codeForm, code, code
	} else if strings.HasPrefix(c.definition, "{") && json.Unmarshal([]byte(c.definition), &described) == nil {
		c.form, c.code, c.name = jsonForm, described.code(), described.Name
	} else if root := parseNode(c.definition); root != nil {
		c.form, c.code, c.name = wktForm, root.code(), root.name()
	}
	if c.code == "OGC:CRS84" {
		c.code = wgs84Code
	}
	return c
}

// parseCode returns a reference to a registry in the form AUTHORITY:CODE, or "".
func parseCode(text string) string {
	if len(text) > 100 || strings.ContainsAny(text, `[{"+,`) || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	text = strings.ToUpper(text)
	if _, reference, found := strings.Cut(strings.ReplaceAll(text, "/", ":"), ":DEF:CRS:"); found {
		authority, _, _ := strings.Cut(reference, ":")
		text = authority + ":" + reference[strings.LastIndexByte(reference, ':')+1:]
	}
	switch authority, number, _ := strings.Cut(text, ":"); {
	case text == "CRS84" || text == "CRS:84" || text == "WGS84":
		return "OGC:CRS84"
	case text != "" && strings.Trim(text, "0123456789") == "":
		return "EPSG:" + text
	case authority == "SRID" && number != "":
		return "EPSG:" + number
	case authority == "" || number == "" || strings.Contains(number, ":"):
		return ""
	}
	return text
}

// CRSFromJSON reads PROJJSON, a string for ParseCRS, or null.
func CRSFromJSON(data json.RawMessage) CRS {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	return ParseCRS(text)
}

// JSON is the inverse of CRSFromJSON. It returns nil for an unknown system.
func (c CRS) JSON() json.RawMessage {
	switch {
	case !c.IsKnown():
		return nil
	case c.form == jsonForm:
		return json.RawMessage(c.definition)
	}
	quoted, _ := json.Marshal(c.definition) // any string has a form in JSON
	return quoted
}

// IsKnown reports that a system was stated.
func (c CRS) IsKnown() bool { return c.definition != "" }

// IsDefined reports that c is a definition, or a code that has one.
func (c CRS) IsDefined() bool { return c.form >= wktForm || registry.WKT(c.code) != "" }

// Definition returns the system as it was spelled.
func (c CRS) Definition() string { return c.definition }

// Code returns the authority and number, such as "EPSG:4326", that the system states or is registered under, or "".
func (c CRS) Code() string {
	if c.code != "" || c.form != wktForm {
		return c.code
	}
	essence := parseNode(c.definition).essence()
	for code, wkt := range registry.Named(c.name) {
		if parseNode(wkt).essence() == essence && heightsOf(wkt) == heightsOf(c.definition) {
			return code
		}
	}
	return ""
}

// IsWGS84 reports that c is longitude and latitude on WGS 84.
func (c CRS) IsWGS84() bool { return c.Equal(WGS84()) }

// Equal reports that two spellings are one system, apart from the order of the axes and any height.
func (c CRS) Equal(other CRS) bool {
	if c.definition == other.definition || c.code != "" && c.code == other.code {
		return true
	}
	a, b := parseNode(c.ESRI()), parseNode(other.ESRI())
	return a != nil && b != nil && a.essence() == b.essence()
}

// IsLonLat reports that coordinates are degrees of longitude and latitude.
func (c CRS) IsLonLat() bool {
	if c.code == wgs84Code {
		return true
	}
	if root := parseNode(c.ESRI()); root != nil {
		return root.horizontal().isLonLat()
	}
	var described projJSON
	return c.form == jsonForm && json.Unmarshal([]byte(c.definition), &described) == nil && described.isLonLat()
}

// ESRI returns the WKT that a .prj file has for c, or else c's own WKT, or "".
func (c CRS) ESRI() string {
	if wkt := registry.WKT(c.code); wkt != "" || c.form != wktForm {
		return wkt
	}
	return c.definition
}

// WKT returns c's own WKT, or else the registry's, or "".
func (c CRS) WKT() string {
	if c.form == wktForm {
		return c.definition
	}
	return c.ESRI()
}

// PROJJSON returns c with its definition in that form, if there is one to be had.
func (c CRS) PROJJSON() CRS {
	if c.form == jsonForm {
		return c
	}
	return ParseCRS(cmp.Or(registry.PROJJSON(c.Code()), c.definition))
}

// String names the system for a message.
func (c CRS) String() string {
	switch code := c.Code(); {
	case !c.IsKnown():
		return "no stated coordinate system"
	case code != "" && c.name != "":
		return fmt.Sprintf("%s (%.60q)", code, c.name)
	case code != "":
		return code
	}
	return fmt.Sprintf("%.60q", cmp.Or(c.name, c.definition))
}

// projJSON is the part of PROJJSON that identifies a system.
type projJSON struct {
	Type, Name string
	ID         struct {
		Authority string
		Code      json.RawMessage
	}
	Source     *projJSON `json:"source_crs"`
	Components []projJSON
}

func (p *projJSON) code() string {
	if p.Source != nil {
		return p.Source.code()
	}
	return parseCode(p.ID.Authority + ":" + strings.Trim(string(p.ID.Code), `"`))
}

func (p *projJSON) isLonLat() bool {
	return p.Type == "GeographicCRS" || p.Source != nil && p.Source.isLonLat() || len(p.Components) > 0 && p.Components[0].isLonLat()
}
