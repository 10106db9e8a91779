package ipc

import (
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The slots of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBodyLength     = 0, 1, 2, 3
	batchRows, batchNodes, batchBuffers, batchCodec, batchViewBuffers = 0, 1, 2, 3, 4
	dictionaryID, dictionaryBatch, dictionaryIsDelta                  = 0, 1, 2
	footerVersion, footerSchema, footerDictionaries, footerBatches    = 0, 1, 2, 3
	schemaEndianness, schemaFields, schemaMetadata                    = 0, 1, 2
	fieldName, fieldKind, fieldType, fieldEncoding                    = 0, 2, 3, 4
	fieldChildren, fieldMetadata                                      = 5, 6
	encodingID, codecKind, unionCodes, pairKey, pairValue             = 0, 0, 1, 0, 1
)

// Values of their enumerations.
const (
	kindSchema, kindDictionary, kindBatch = 1, 2, 3
	version5                              = 4
	codecLZ4, codecZstd                   = 0, 1
	typeUnion                             = 14
)

// A flat is a FlatBuffers table. Its methods panic on offsets that lead outside its bytes.
type flat struct{ flatbuffers.Table }

func rootOf(data []byte) flat {
	return flat{flatbuffers.Table{Bytes: slices.Clip(data), Pos: flatbuffers.GetUOffsetT(data)}}
}

func offsetOf(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func (f flat) int64(slot int) int64 { return f.GetInt64Slot(offsetOf(slot), 0) }
func (f flat) int16(slot int) int16 { return f.GetInt16Slot(offsetOf(slot), 0) }
func (f flat) byte(slot int) byte   { return f.GetByteSlot(offsetOf(slot), 0) }
func (f flat) has(slot int) bool    { return f.Offset(offsetOf(slot)) != 0 }

func (f flat) at(position flatbuffers.UOffsetT) flat {
	return flat{flatbuffers.Table{Bytes: f.Bytes, Pos: f.Indirect(position)}}
}

func (f flat) table(slot int) flat {
	if !f.has(slot) {
		panic("a header is incomplete")
	}
	return f.at(f.Pos + flatbuffers.UOffsetT(f.Offset(offsetOf(slot))))
}

// vector returns the bytes of a list whose items have the given size, and where they start.
func (f flat) vector(slot, size int) ([]byte, flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(f.Offset(offsetOf(slot)))
	if offset == 0 {
		return nil, 0
	}
	start := f.Vector(offset)
	return f.Bytes[start:][:f.VectorLen(offset)*size], start
}

func (f flat) tables(slot int) []flat {
	offsets, start := f.vector(slot, 4)
	tables := make([]flat, len(offsets)/4)
	for i := range tables {
		tables[i] = f.at(start + flatbuffers.UOffsetT(4*i))
	}
	return tables
}

// numbers returns a list of structs that each hold some 8-byte numbers, flattened.
func (f flat) numbers(slot, each int) []int64 {
	data, _ := f.vector(slot, 8*each)
	numbers := make([]int64, len(data)/8)
	for i := range numbers {
		numbers[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return numbers
}

// putNumbers is the reverse of numbers.
func putNumbers(b *flatbuffers.Builder, numbers []int64, each int) flatbuffers.UOffsetT {
	b.StartVector(8*each, len(numbers)/each, 8)
	for _, number := range slices.Backward(numbers) {
		b.PrependInt64(number)
	}
	return b.EndVector(len(numbers) / each)
}

// embed copies a table, with everything it points to. Offsets are relative, so its bytes work anywhere.
func embed(b *flatbuffers.Builder, f flat) flatbuffers.UOffsetT {
	b.Prep(8, len(f.Bytes))
	for _, c := range slices.Backward(f.Bytes) {
		b.PlaceByte(c)
	}
	return b.Offset() - f.Pos
}

// framed finishes a message, and returns it with its length in front and padding behind.
func framed(b *flatbuffers.Builder, kind byte, header flatbuffers.UOffsetT, bodyLength int64) []byte {
	b.StartObject(messageBodyLength + 1)
	b.PrependInt64Slot(messageBodyLength, bodyLength, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt16Slot(messageVersion, version5, 0)
	b.PrependByteSlot(messageKind, kind, 0)
	b.Finish(b.EndObject())
	message := b.FinishedBytes()
	frame := binary.LittleEndian.AppendUint32([]byte(continuation), uint32(padded(len(message))))
	return slices.Concat(frame, message, padding(len(message)))
}

func padded(size int) int { return (size + 7) &^ 7 }

var zeros [8]byte

func padding(size int) []byte { return zeros[:padded(size)-size] }
