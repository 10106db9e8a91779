// Package registry has the definitions of the coordinate systems that EPSG and ESRI
// number, since each format wants a system spelled in a way of its own.
//
// Each table is lines of a code, a tab and a definition, with the commonest
// systems first. It is unpacked only as far as a search goes. See NOTICE for its source.
package registry

import (
	"bufio"
	"bytes"
	_ "embed"
	"iter"
	"strings"

	"github.com/klauspost/compress/zstd"
)

//go:generate python3 generate.py

var (
	//go:embed esri.zst
	esriTable string
	//go:embed projjson.zst
	projJSONTable string
)

// WKT returns ESRI's WKT for a code such as "EPSG:4326", or "".
func WKT(code string) string { return find(esriTable, code) }

// PROJJSON returns the PROJJSON for a code, or "".
func PROJJSON(code string) string { return find(projJSONTable, code) }

// Named yields the code and WKT of each system to which ESRI gives that name.
func Named(name string) iter.Seq2[string, string] {
	return func(yield func(code, wkt string) bool) {
		for code, wkt := range entries(esriTable) {
			_, rest, _ := bytes.Cut(wkt, []byte(`"`))
			if own, _, _ := bytes.Cut(rest, []byte(`"`)); bytes.EqualFold(own, []byte(name)) && !yield(string(code), string(wkt)) {
				return
			}
		}
	}
}

func find(table, wanted string) string {
	if wanted == "" {
		return ""
	}
	for code, definition := range entries(table) {
		if string(code) == wanted {
			return string(definition)
		}
	}
	return ""
}

func entries(table string) iter.Seq2[[]byte, []byte] {
	return func(yield func(code, definition []byte) bool) {
		unpacked, _ := zstd.NewReader(strings.NewReader(table), zstd.WithDecoderConcurrency(1)) // only a wrong option fails
		defer unpacked.Close()
		for lines := bufio.NewScanner(unpacked); lines.Scan(); {
			if code, definition, _ := bytes.Cut(lines.Bytes(), []byte("\t")); !yield(code, definition) {
				return
			}
		}
	}
}
