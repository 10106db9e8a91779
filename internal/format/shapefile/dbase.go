package shapefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
)

const (
	// descriptorBytes is the size of a .dbf's header, and of each field's description behind it.
	descriptorBytes = 32
	endOfFields     = 0x0d
	deletedRecord   = '*'
	// idMark, in bytes of its description that every dialect of dBASE leaves unused, says that a field has the feature ids.
	idMark   = "feat.id"
	idMarkAt = 24
	// sizeKey holds a field's width and decimals, so that it is written as it was.
	sizeKey = "tenon:dbf_size"
	// A number of up to integerWidth characters fits an int64, and one of up to doubleWidth keeps its digits in a double.
	integerWidth = 18
	doubleWidth  = 16
)

// A dbfField is one column of fixed width.
type dbfField struct {
	name                    string
	kind                    byte
	offset, width, decimals int
	isID                    bool
}

func (f dbfField) isNumber() bool { return f.kind == 'N' || f.kind == 'F' }

// A dbfHeader describes a .dbf.
type dbfHeader struct {
	records, start, recordBytes int64
	language                    byte
	fields                      []dbfField
}

func readDBFHeader(file *io.SectionReader) (h dbfHeader, _ error) {
	errDamaged := errors.New("it is cut short, or is not a dBASE table")
	data := make([]byte, min(file.Size(), 1<<16))
	if _, err := file.ReadAt(data, 0); err != nil || len(data) < descriptorBytes {
		return h, cmp.Or(err, errDamaged)
	}
	h = dbfHeader{int64(little.Uint32(data[4:])), int64(little.Uint16(data[8:])), int64(little.Uint16(data[10:])), data[29], nil}
	if h.start < descriptorBytes || h.start+h.records*h.recordBytes > file.Size() {
		return h, errDamaged
	}
	offset := 1 // behind the mark of a deleted record
	for rest := data[descriptorBytes:h.start]; len(rest) >= descriptorBytes && rest[0] != endOfFields; rest = rest[descriptorBytes:] {
		name, _, _ := bytes.Cut(rest[:11], []byte{0})
		f := dbfField{string(bytes.TrimRight(name, " ")), rest[11], offset, int(rest[16]), int(rest[17]), bytes.HasPrefix(rest[idMarkAt:], []byte(idMark))}
		if strings.IndexByte("CNFDL", f.kind) < 0 {
			return h, fmt.Errorf("the field %q has the type %q, which Shapefiles do not use", f.name, f.kind)
		}
		h.fields, offset = append(h.fields, f), offset+f.width
	}
	if int64(offset) > h.recordBytes {
		return h, errDamaged
	}
	return h, nil
}

// cell returns the field's value in a record, which is empty if it is missing.
func (f dbfField) cell(record []byte) []byte {
	cell := record[f.offset : f.offset+f.width]
	if end := bytes.IndexByte(cell, 0); end >= 0 {
		cell = cell[:end]
	}
	if cell = bytes.TrimRight(cell, " "); f.kind == 'C' {
		return cell
	}
	if cell = bytes.TrimLeft(cell, " "); len(cell) > 0 && (cell[0] == '*' || cell[0] == '?' || f.kind == 'D' && len(bytes.Trim(cell, "0")) == 0) {
		return nil
	}
	return cell
}

// usualType is the field's type unless it has a number that does not fit that.
func (f dbfField) usualType() arrow.DataType {
	switch {
	case f.kind == 'C':
		return arrow.BinaryTypes.String
	case f.kind == 'D':
		return arrow.FixedWidthTypes.Date32
	case f.kind == 'L':
		return arrow.FixedWidthTypes.Boolean
	case f.decimals == 0 && f.kind == 'N':
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.PrimitiveTypes.Float64
}

// mayNotFit reports that the field is wide enough for numbers that its usual type would change.
func (f dbfField) mayNotFit() bool {
	return f.isNumber() && f.width > doubleWidth && (f.width > integerWidth || f.usualType().ID() == arrow.FLOAT64)
}

// fits reports that a cell is an integer within range, or is some double written out.
func (f dbfField) fits(cell []byte) bool {
	if len(cell) <= doubleWidth {
		return true
	}
	if f.usualType().ID() == arrow.INT64 {
		_, err := strconv.ParseInt(mem.Borrow(cell), 10, 64)
		return err == nil
	}
	_, ok := features.Double(cell)
	return ok || bytes.ContainsAny(cell, "eE")
}

// exactType holds any number of the field.
func (f dbfField) exactType() arrow.DataType {
	if f.width+f.decimals > decimal128.MaxPrecision {
		return arrow.BinaryTypes.String
	}
	return &arrow.Decimal128Type{Precision: int32(f.width + f.decimals), Scale: int32(f.decimals)}
}

// appendPlain appends a date or a logical value as package value reads it.
func (f dbfField) appendPlain(dst, cell []byte) []byte {
	switch {
	case f.kind == 'D' && len(cell) == len("YYYYMMDD"):
		return append(dst, cell[0], cell[1], cell[2], cell[3], '-', cell[4], cell[5], '-', cell[6], cell[7])
	case f.kind == 'L' && strings.IndexByte("TtYy", cell[0]) >= 0:
		return append(dst, "true"...)
	case f.kind == 'L' && strings.IndexByte("FfNn", cell[0]) >= 0:
		return append(dst, "false"...)
	}
	return append(dst, cell...)
}

func (f dbfField) unfit(cell []byte, t arrow.DataType) error {
	return fmt.Errorf("the field %q has %q, which is not of its type, %s", f.name, cell, value.Describe(t))
}

// codePages are those that the commoner language drivers of a .dbf stand for.
var codePages = map[byte]string{
	0x01: "437", 0x02: "850", 0x03: "1252", 0x13: "932", 0x26: "866", 0x4d: "936", 0x4e: "949", 0x4f: "950", 0x57: "1252", 0x58: "1252",
	0x59: "1252", 0x64: "852", 0x65: "866", 0x7c: "874", 0x7d: "1255", 0x7e: "1256", 0xc8: "1250", 0xc9: "1251", 0xca: "1254", 0xcb: "1253", 0xcc: "1257",
}

// encodingNamed also takes the numbers of code pages, as a .cpg has them. It returns nil for UTF-8.
func encodingNamed(name string) (encoding.Encoding, error) {
	bare := strings.ToLower(name)
	for _, prefix := range []string{"\uFEFF", "ansi ", "oem ", "cp"} {
		bare = strings.TrimPrefix(strings.TrimSpace(bare), prefix)
	}
	bare = cmp.Or(map[string]string{"": "utf-8", "65001": "utf-8", "932": "shift_jis", "936": "gbk", "949": "euc-kr", "950": "big5"}[bare], bare)
	for _, candidate := range []string{bare, "windows-" + bare, "ibm" + bare, "iso-8859-" + strings.TrimLeft(strings.TrimPrefix(bare, "8859"), "-_")} {
		e, err := htmlindex.Get(candidate)
		if err != nil {
			e, _ = ianaindex.IANA.Encoding(candidate) // it is nil for an unknown name
		}
		if e == unicode.UTF8 {
			return nil, nil
		}
		if e != nil {
			return e, nil
		}
	}
	return nil, fault.Request("%.40q is not a known encoding: name one with --encoding, such as windows-1252", name)
}

// toUTF8 decodes text, or checks it if there is no decoder.
func toUTF8(text []byte, decoder *encoding.Decoder) ([]byte, error) {
	if decoder != nil && bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return decoder.Bytes(text)
	}
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%q is not UTF-8: name the encoding with --encoding, such as windows-1252", text)
	}
	return text, nil
}
