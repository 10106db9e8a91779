package ipc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	arrowipc "github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/records"
	"github.com/tenon/tenon/internal/table"
)

// A writer writes batches whose arrays start at offset 0, uncompressed, so that readers can map them.
type writer struct {
	out     *bufio.Writer // keeps its first error
	written int64
	isFile  bool
	schema  flat
	fields  []*field
	// head is held back until the scan has yielded a row or ended well.
	head  []byte
	arena *mem.Arena

	dictionaries map[int64]*dictionary
	// A block is a message's offset, the length of its header, and that of its body.
	dictionaryBlocks, batchBlocks []int64
}

func writeAs(isFile bool) func(*flow.Run, io.Writer, table.Source, format.WriteOptions) error {
	return func(run *flow.Run, out io.Writer, source table.Source, _ format.WriteOptions) error {
		schema, err := table.Settle(run, source)
		if err != nil {
			return err
		}
		w := &writer{out: bufio.NewWriterSize(out, 32<<10), isFile: isFile, arena: mem.NewArena(run.Pool), dictionaries: map[int64]*dictionary{}}
		if err := w.describe(schema.Arrow()); err != nil {
			return err
		}
		if err := (records.Sink{Schema: schema, Use: records.Transient, Emit: w.writeBatch}).Scan(run, source); err != nil {
			return err
		}
		return w.finish()
	}
}

func (w *writer) describe(schema *arrow.Schema) error {
	var stream bytes.Buffer
	if err := arrowipc.NewWriter(&stream, arrowipc.WithSchema(schema)).Close(); err != nil {
		return err
	}
	w.head = stream.Bytes()[:stream.Len()-len(endOfStream)]
	w.schema = rootOf(w.head[8:]).table(messageHeader)
	w.fields = fieldsOf(schema.Fields(), w.schema.tables(schemaFields))
	if w.isFile {
		w.head = append([]byte(fileMagic+"\x00\x00"), w.head...)
	}
	return nil
}

func (w *writer) write(pieces ...[]byte) {
	for _, piece := range pieces {
		_, _ = w.out.Write(piece) // Flush reports the error
		w.written += int64(len(piece))
	}
}

func (w *writer) start() {
	w.write(w.head)
	w.head = nil
}

func (w *writer) writeBatch(record arrow.RecordBatch) error {
	defer record.Release()
	defer w.arena.Reset()
	w.start()
	var content body
	for i, column := range record.Columns() {
		if err := w.add(&content, w.fields[i], column.Data()); err != nil {
			return err
		}
	}
	b := flatbuffers.NewBuilder(1024)
	w.batchBlocks = append(w.batchBlocks, w.writeMessage(framed(b, kindBatch, content.header(b), content.size), &content)...)
	return w.out.Flush()
}

// writeMessage returns its block.
func (w *writer) writeMessage(header []byte, content *body) []int64 {
	block := []int64{w.written, int64(len(header)), content.size}
	w.write(header)
	w.write(content.pieces...)
	return block
}

// A body is the buffers of a batch, and what its header says of them.
type body struct {
	nodes, buffers, viewBuffers []int64
	pieces                      [][]byte
	size                        int64
}

func (w *writer) add(content *body, f *field, data arrow.ArrayData) (err error) {
	if f.values != nil {
		if data, err = w.indexes(f, data); err != nil {
			return err
		}
	}
	content.nodes = append(content.nodes, int64(data.Len()), int64(data.NullN()))
	buffers := data.Buffers()
	if hasValidity, _ := f.buffers(); !hasValidity {
		buffers = buffers[1:]
	}
	if f.isView() {
		content.viewBuffers = append(content.viewBuffers, int64(len(buffers)-2))
	}
	for _, buffer := range buffers {
		var piece []byte
		if buffer != nil {
			piece = buffer.Bytes()
		}
		content.buffers = append(content.buffers, content.size, int64(len(piece)))
		content.pieces = append(content.pieces, piece, padding(len(piece)))
		content.size += int64(padded(len(piece)))
	}
	for i, child := range f.children {
		if err := w.add(content, child, data.Children()[i]); err != nil {
			return err
		}
	}
	return nil
}

func (content *body) header(b *flatbuffers.Builder) flatbuffers.UOffsetT {
	nodes, buffers := putNumbers(b, content.nodes, 2), putNumbers(b, content.buffers, 2)
	var viewBuffers flatbuffers.UOffsetT
	if content.viewBuffers != nil {
		viewBuffers = putNumbers(b, content.viewBuffers, 1)
	}
	b.StartObject(batchViewBuffers + 1)
	b.PrependInt64Slot(batchRows, content.nodes[0], 0)
	b.PrependUOffsetTSlot(batchNodes, nodes, 0)
	b.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	b.PrependUOffsetTSlot(batchViewBuffers, viewBuffers, 0)
	return b.EndObject()
}

func (w *writer) finish() error {
	if w.start(); !w.isFile {
		w.write([]byte(endOfStream))
		return w.out.Flush()
	}
	if err := w.writeMerged(w.fields); err != nil {
		return err
	}
	b := flatbuffers.NewBuilder(1024)
	schema, dictionaries, batches := embed(b, w.schema), putNumbers(b, w.dictionaryBlocks, 3), putNumbers(b, w.batchBlocks, 3)
	b.StartObject(footerBatches + 1)
	b.PrependUOffsetTSlot(footerSchema, schema, 0)
	b.PrependUOffsetTSlot(footerDictionaries, dictionaries, 0)
	b.PrependUOffsetTSlot(footerBatches, batches, 0)
	b.PrependInt16Slot(footerVersion, version5, 0)
	b.Finish(b.EndObject())
	footer := b.FinishedBytes()
	w.write([]byte(endOfStream), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(fileMagic))
	return w.out.Flush()
}
