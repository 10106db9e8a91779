package meta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// Magic begins and ends every file.
const Magic = "PAR1"

// encryptedMagic stands for Magic in a file whose footer is encrypted.
const encryptedMagic = "PARE"

const trailerBytes = 4 + len(Magic)

// ErrEncrypted is the error for an encrypted file or column.
var ErrEncrypted = errors.New("encrypted Parquet is not supported: save it without encryption")

// Corrupt returns the error for bytes that break the format.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("corrupt Parquet: "+format, args...)
}

// ReadFooter reads the description at the end of a file.
func ReadFooter(file *io.SectionReader) (*Footer, error) {
	var trailer [trailerBytes]byte
	end := file.Size() - int64(trailerBytes)
	if end >= int64(len(Magic)) {
		if _, err := file.ReadAt(trailer[:], end); err != nil {
			return nil, err
		}
	}
	switch string(trailer[4:]) {
	case Magic:
	case encryptedMagic:
		return nil, ErrEncrypted
	default:
		return nil, errors.New("the Parquet footer is missing: the file is cut short, still being written, or not Parquet")
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	if size > end {
		return nil, Corrupt("the footer is longer than the file")
	}
	data := make([]byte, size)
	if _, err := file.ReadAt(data, end-size); err != nil {
		return nil, err
	}
	footer := new(Footer)
	if _, err := Decode(data, footer); err != nil {
		return nil, Corrupt("the footer: %w", err)
	}
	return footer, nil
}

// Trailer returns the end of a file that f describes.
func (f *Footer) Trailer() ([]byte, error) {
	data, err := Encode(f)
	return append(binary.LittleEndian.AppendUint32(data, uint32(len(data))), Magic...), err
}

// Encode returns the bytes of a structure.
func Encode[T Footer | PageHeader](value *T) ([]byte, error) {
	return thrift.Marshal(new(thrift.CompactProtocol), value)
}

// Decode fills value from the start of data, which it may go on referring to, and returns the bytes used.
func Decode[T Footer | PageHeader](data []byte, value *T) (int, error) {
	r := &boundedReader{skippingReader: new(thrift.CompactProtocol).NewReaderFromBytes(data).(skippingReader), size: len(data)}
	err := thrift.NewDecoder(r).Decode(value)
	return r.BytesRead(), err
}

// A boundedReader refuses a list that the data cannot hold, before the decoder
// allocates it, and nesting that would overflow the stack as the decoder skips it.
type boundedReader struct {
	skippingReader
	size int
	// open has, for each level of nesting, how many structs have yet to end there.
	open  [32]int32
	depth int
}

var errShape = errors.New("it is nested as no Parquet structure is")

// The decoder needs Discard to skip a field, though its interface does not say so.
type skippingReader interface {
	thrift.BytesReader
	Discard(n int) (int, error)
}

func (r *boundedReader) ReadList() (thrift.List, error) {
	list, err := r.skippingReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case int(list.Size) > r.size-r.BytesRead():
		return thrift.List{}, io.ErrUnexpectedEOF
	case list.Type == thrift.LIST:
		err = errShape
	default:
		err = r.enter(list.Type, list.Size)
	}
	return list, err
}

func (r *boundedReader) ReadField() (thrift.Field, error) {
	field, err := r.skippingReader.ReadField()
	switch {
	case err != nil:
	case field.Type != thrift.STOP:
		err = r.enter(field.Type, 1)
	case r.depth > 0:
		if r.open[r.depth-1]--; r.open[r.depth-1] == 0 {
			r.depth--
		}
	}
	return field, err
}

// enter notes that n values of a type come next.
func (r *boundedReader) enter(t thrift.Type, n int32) error {
	if t == thrift.SET || t == thrift.MAP || r.depth == len(r.open) {
		return errShape
	}
	if t == thrift.STRUCT {
		r.open[r.depth] = n
		r.depth++
	}
	return nil
}
