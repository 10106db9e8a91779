package schema

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/meta"
)

// arrowSchemaKey holds the writer's Arrow schema, as an IPC message in base64.
const arrowSchemaKey = "ARROW:schema"

// An IPC message starts with a marker and its length, and the same with length 0 ends a stream.
const (
	ipcMarker      = "\xff\xff\xff\xff"
	ipcPrefixBytes = 8
)

// KeyValues returns the footer's metadata, once all the rows of original have been shredded with the nodes of s.
func (s *Schema) KeyValues(original *arrow.Schema) (_ []meta.KeyValue, err error) {
	fields, metadata := original.Fields(), original.Metadata()
	for i, column := range s.Columns {
		if fields[i], err = disguise(fields[i], column.hasGaps()); err != nil {
			return nil, err
		}
	}
	return joinMetadata(arrow.NewSchema(fields, &metadata))
}

func joinMetadata(s *arrow.Schema) (pairs []meta.KeyValue, err error) {
	metadata := s.Metadata()
	for i, key := range metadata.Keys() {
		if key != arrowSchemaKey {
			pairs = append(pairs, meta.KeyValue{Key: key, Value: metadata.Values()[i]})
		}
	}
	encoded, err := encodeSchema(s)
	return append(pairs, meta.KeyValue{Key: arrowSchemaKey, Value: encoded}), err
}

func encodeSchema(s *arrow.Schema) (string, error) {
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(s)).Close(); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(stream.Bytes()[:stream.Len()-ipcPrefixBytes]), nil
}

// splitMetadata returns the fields of the stored Arrow schema, if any, and all other metadata.
func splitMetadata(pairs []meta.KeyValue) (original []arrow.Field, metadata arrow.Metadata, err error) {
	var keys, values []string
	add := func(key, value string) {
		if key != arrowSchemaKey && !slices.Contains(keys, key) {
			keys, values = append(keys, key), append(values, value)
		}
	}
	for _, pair := range pairs {
		add(pair.Key, pair.Value)
	}
	if at := slices.IndexFunc(pairs, func(pair meta.KeyValue) bool { return pair.Key == arrowSchemaKey }); at >= 0 {
		if err = flow.Guard(func() (err error) { original, metadata, err = decodeOriginal(pairs[at].Value); return err }); err != nil {
			return nil, metadata, meta.Corrupt("its %s: %s", arrowSchemaKey, err.Error())
		}
		for i, key := range metadata.Keys() {
			add(key, metadata.Values()[i])
		}
	}
	return original, arrow.NewMetadata(keys, values), nil
}

func decodeOriginal(encoded string) ([]arrow.Field, arrow.Metadata, error) {
	stored, err := decodeSchema(encoded)
	if err != nil {
		return nil, arrow.Metadata{}, err
	}
	fields := stored.Fields()
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i], err = unmask(fields[i])
	}
	return fields, stored.Metadata(), err
}

var errBadMessage = errors.New("the message is longer than its bytes")

func decodeSchema(encoded string) (*arrow.Schema, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return nil, err
	}
	sized := bytes.TrimPrefix(data, []byte(ipcMarker))
	if len(sized) < 4 || int64(binary.LittleEndian.Uint32(sized)) > int64(len(sized)-4) || !isModest(sized[4:]) {
		return nil, errBadMessage
	}
	reader, err := ipc.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return reader.Schema(), nil
}

// isModest reports that a schema message has no body, and no more fields and
// metadata than bytes. Arrow allocates whatever counts the message states.
func isModest(message []byte) bool {
	const header, bodyLength = 2, 3      // slots of a Message
	const fields, schemaMetadata = 1, 2  // of a Schema
	const children, fieldMetadata = 5, 6 // of a Field
	at := func(position flatbuffers.UOffsetT) *flatbuffers.Table {
		return &flatbuffers.Table{Bytes: message, Pos: position + flatbuffers.GetUOffsetT(message[position:])}
	}
	slot := func(t *flatbuffers.Table, slot int) flatbuffers.UOffsetT {
		return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*slot)))
	}
	budget := len(message)
	var walk func(t *flatbuffers.Table, fieldsSlot, metadataSlot int)
	walk = func(t *flatbuffers.Table, fieldsSlot, metadataSlot int) {
		if list := slot(t, metadataSlot); list != 0 {
			budget -= t.VectorLen(list)
		}
		if list := slot(t, fieldsSlot); list != 0 {
			budget -= t.VectorLen(list)
			for i := 0; i < t.VectorLen(list) && budget >= 0; i++ {
				walk(at(t.Vector(list)+flatbuffers.UOffsetT(4*i)), children, fieldMetadata)
			}
		}
	}
	root := at(0)
	walk(at(root.Pos+slot(root, header)), fields, schemaMetadata)
	return budget >= 0 && root.GetInt64Slot(4+2*bodyLength, 0) == 0
}
