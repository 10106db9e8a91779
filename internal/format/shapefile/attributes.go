package shapefile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

const (
	maxNameBytes = 10
	maxWidth     = 254
	maxFields    = 255
)

// holds says why a field cannot follow so many others.
func holds(field table.Field, others int) error {
	if others == maxFields {
		return fmt.Errorf("a Shapefile has at most %d fields", maxFields)
	}
	if value.Family(field.Type) == value.Binary {
		return errors.New("a Shapefile has no field for bytes")
	}
	return nil
}

// An attribute is a field that grows to fit its values.
type attribute struct {
	dbfField
	// column is the layer's, and slot the place of its cells in a block.
	column, slot int
	// unfit, if set, is why some value cannot be written.
	unfit error
	// whole is the most characters that a number has before its point.
	whole int
	// losesSpaces says that some text is empty or ends in a space, which padding hides.
	losesSpaces bool
}

func newAttribute(field table.Field) attribute {
	at := attribute{dbfField: dbfField{name: field.Name, kind: 'C', width: 1, isID: field.Role == table.FeatureID}}
	size, _ := field.Metadata.GetValue(sizeKey)
	var width, decimals uint8
	_, _ = fmt.Sscan(size, &width, &decimals) // only a column from a Shapefile has a size
	switch t := value.Storage(field.Type); value.Family(t) {
	case value.Boolean:
		at.kind = 'L'
	case value.Date:
		at.kind, at.width = 'D', len("YYYYMMDD")
	case value.Number:
		if at.kind, at.decimals = 'N', int(decimals); arrow.IsFloating(t.ID()) {
			at.decimals = max(1, at.decimals)
		}
		// Readers take a field of fewer than ten digits for a 32-bit integer.
		if at.width = max(1, int(width)); t.ID() == arrow.INT64 && width == 0 {
			at.width = integerWidth
		}
	default:
		at.width = max(1, int(width))
	}
	return at
}

// appendCell appends a value, which value.Format wrote, as the field has it but without padding. It widens the field.
func (at *attribute) appendCell(dst, cell []byte) ([]byte, error) {
	start := len(dst)
	switch at.kind {
	case 'L':
		return append(dst, cell[0]&^0x20), nil
	case 'D':
		if len(cell) != len("YYYY-MM-DD") {
			return nil, fmt.Errorf("a Shapefile cannot hold the date %s", cell)
		}
		return append(append(append(dst, cell[:4]...), cell[5:7]...), cell[8:]...), nil
	case 'N':
		if dst = append(dst, cell...); bytes.ContainsAny(cell, "eEnN") {
			x, err := strconv.ParseFloat(mem.Borrow(cell), 64)
			if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
				return nil, fmt.Errorf("a Shapefile cannot hold the number %s", cell)
			}
			dst = strconv.AppendFloat(dst[:start], x, 'f', -1, 64)
		}
		whole, fraction, _ := bytes.Cut(dst[start:], []byte("."))
		return dst, at.widen(attribute{dbfField: dbfField{decimals: len(fraction)}, whole: len(whole)})
	}
	if bytes.IndexByte(cell, 0) >= 0 {
		return nil, fmt.Errorf("a Shapefile cannot hold the zero byte in %.40q", cell)
	}
	at.losesSpaces = at.losesSpaces || len(cell) == 0 || cell[len(cell)-1] == ' '
	return append(dst, cell...), at.widen(attribute{dbfField: dbfField{width: len(cell)}})
}

func (at *attribute) widen(other attribute) error {
	at.whole, at.decimals, at.losesSpaces = max(at.whole, other.whole), max(at.decimals, other.decimals), at.losesSpaces || other.losesSpaces
	needed := max(other.width, at.whole+min(1, at.decimals)+at.decimals)
	if needed > max(maxWidth, at.width) {
		return fmt.Errorf("a value takes %d bytes, and a Shapefile's field has at most %d", needed, maxWidth)
	}
	at.width = max(at.width, needed)
	return nil
}

// appendPadded appends a cell in the field's final width.
func (at *attribute) appendPadded(dst, cell []byte) []byte {
	pad := func(filler byte, n int) {
		for range n {
			dst = append(dst, filler)
		}
	}
	if at.kind != 'N' || len(cell) == 0 {
		dst = append(dst, cell...)
		// These are the fillers that readers take for a missing value.
		pad([...]byte{'C': ' ', 'D': '0', 'L': '?', 'N': '*'}[at.kind], at.width-len(cell))
		return dst
	}
	whole, fraction, _ := bytes.Cut(cell, []byte("."))
	pad(' ', at.width-len(whole)-min(1, at.decimals)-at.decimals)
	if dst = append(dst, whole...); at.decimals > 0 {
		dst = append(append(dst, '.'), fraction...)
		pad('0', at.decimals-len(fraction))
	}
	return dst
}

// dbfHeaderOf leaves the date of the last change at 1970, so that a table always gives the same bytes.
func dbfHeaderOf(attributes []attribute, records int64) []byte {
	const dBaseIII = 3
	header, recordBytes := make([]byte, descriptorBytes*(1+len(attributes))+1), 1
	for i, at := range attributes {
		descriptor := header[descriptorBytes*(i+1):]
		copy(descriptor, at.name)
		descriptor[11], descriptor[16], descriptor[17] = at.kind, byte(at.width), byte(at.decimals)
		if recordBytes += at.width; at.isID {
			copy(descriptor[idMarkAt:], idMark)
		}
	}
	copy(header, []byte{dBaseIII, 70, 1, 1})
	little.PutUint32(header[4:], uint32(records))
	little.PutUint16(header[8:], uint16(len(header)))
	little.PutUint16(header[10:], uint16(recordBytes))
	header[len(header)-1] = endOfFields
	return header
}
