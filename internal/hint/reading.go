package hint

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A reading is a key column of both sides read as numbers or as dates. It is
// made by the code behind --type, and only if every sampled cell fits, so that its flags work.
type reading struct {
	folding folding
	sides   [2]typed
	// nulls are the markers that have to be missing for the rest to fit.
	nulls []string
}

// typed is cells as a --type reads them, in one spelling.
type typed struct {
	spec  string
	cells vector.Text
}

// dateFormats are what may follow date or timestamp in a --type. The first reads ISO dates.
var dateFormats = []string{"", ":%Y%m%d", ":%d/%m/%Y", ":%m/%d/%Y", ":%d.%m.%Y", ":%d-%m-%Y", ":%m-%d-%Y", ":%d-%b-%Y", ":%d %b %Y", ":%b %d, %Y"}

func specsOf(name string, clocks ...string) (specs []string) {
	for _, format := range dateFormats {
		specs = append(specs, name+format)
		for _, clock := range clocks {
			if format != "" {
				specs = append(specs, name+format+clock)
			}
		}
	}
	return specs
}

// readingOf returns the way to read both sides that makes the most of them equal, if there is one.
func readingOf(a *mem.Arena, cells [2]vector.Text, possible folding) (r reading, ok bool) {
	if possible&dates != 0 {
		r = reading{folding: dates}
		if ok = r.choose(a, cells, specsOf("date")) || r.choose(a, cells, specsOf("timestamp", " %H:%M", " %H:%M:%S")); ok {
			return r, true
		}
	}
	r = reading{folding: numbers}
	return r, possible&numbers != 0 && r.choose(a, cells, []string{"number"}) && !slices.ContainsFunc(cells[:], hasCodes)
}

func (r *reading) choose(a *mem.Arena, cells [2]vector.Text, specs []string) bool {
	const glance = 32 // cells, which settle most columns
	var fitting [2][]typed
	for _, side := range table.Sides {
		head := vector.Text{Data: cells[side].Data, Spans: cells[side].Spans[:min(glance, cells[side].Len())]}
		if fitting[side] = r.readEach(a, head, specs); fitting[side] == nil {
			return false
		}
	}
	if r.folding == dates && len(fitting[table.Left]) == 1 && len(fitting[table.Right]) == 1 && haveOneShape(cells) &&
		fitting[table.Left][0].spec == fitting[table.Right][0].spec {
		return false
	}
	for _, side := range table.Sides {
		fitting[side] = r.readEach(a, cells[side], specs)
	}
	most := 0
	for _, left := range fitting[table.Left] {
		for _, right := range fitting[table.Right] {
			if n := countShared(left.cells, right.cells); n > most {
				most, r.sides = n, [2]typed{left, right}
			}
			if r.folding == dates && left.spec == right.spec && haveOneShape(cells) {
				return false // 03/04/2024 on both sides is one day, unless the cells prove otherwise
			}
		}
	}
	return most > 0
}

// readEach reads cells by each spec that all of them fit.
func (r *reading) readEach(a *mem.Arena, cells vector.Text, specs []string) (fitting []typed) {
	cells.Spans = mem.Copy(a, cells.Spans)
	for row := range cells.Len() {
		cell := cells.At(row)
		if isNumber := r.folding == numbers && bytes.HasPrefix(cell, []byte("-9")); isMarker(cell) && !isNumber {
			if cells.Spans[row] = kernel.Missing; !slices.Contains(r.nulls, string(cell)) {
				r.nulls = append(r.nulls, string(cell))
			}
		} else if len(cell) == 0 {
			cells.Spans[row] = kernel.Missing
		}
	}
	for _, name := range specs {
		spec, err := value.ParseSpec(name)
		if err != nil {
			panic(err) // the specs are constants
		}
		if read, err := spec.Read(a, cells, arrow.BinaryTypes.String); err == nil {
			fitting = append(fitting, typed{name, value.FormatKey(a, read, spec.Type())})
		}
	}
	return fitting
}

func countShared(left, right vector.Text) (n int) {
	lefts := make(map[uint64]bool, left.Len())
	for row := range left.Len() {
		lefts[xxh3.Hash(left.At(row))] = !left.IsMissing(row)
	}
	for row := range right.Len() {
		if lefts[xxh3.Hash(right.At(row))] {
			n++
		}
	}
	return n
}

// haveOneShape reports that all cells differ only in their digits.
func haveOneShape(cells [2]vector.Text) bool {
	model := cells[table.Left].At(0)
	sameButForDigits := func(a, b byte) bool { return a == b || a-'0' < 10 && b-'0' < 10 }
	for _, side := range cells {
		for row := range side.Len() {
			if !slices.EqualFunc(side.At(row), model, sameButForDigits) {
				return false
			}
		}
	}
	return true
}

// hasCodes looks for cells such as 0E8 and 12E4, since programs sign their exponents.
func hasCodes(cells vector.Text) bool {
	for row := range cells.Len() {
		if cell := cells.At(row); bytes.ContainsAny(cell, "eE") && !bytes.ContainsAny(cell[1:], "+-") && !isMarker(cell) {
			return true
		}
	}
	return false
}
