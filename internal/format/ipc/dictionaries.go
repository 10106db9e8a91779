package ipc

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/tenon/tenon/internal/vector"
)

// A dictionary is what a writer knows of one. A stream replaces it whenever it
// changes. A file may have only one, so it merges them and writes that last.
type dictionary struct {
	merged *vector.Unifier
	// alike has the one that the stream has, and copies of it that were seen since.
	alike []arrow.ArrayData
}

func (w *writer) dictionary(f *field) *dictionary {
	if w.dictionaries[f.id] == nil {
		w.dictionaries[f.id] = &dictionary{merged: vector.NewUnifier(f.values.dataType)}
	}
	return w.dictionaries[f.id]
}

// indexes returns a dictionary array as the output stores it.
func (w *writer) indexes(f *field, data arrow.ArrayData) (_ arrow.ArrayData, err error) {
	d := w.dictionary(f)
	if w.isFile {
		if data, err = d.merged.Indexes(w.arena, data); err != nil {
			err = fmt.Errorf("%w in an Arrow file: write an Arrow stream (.arrows) instead", err)
		}
		return data, err
	}
	const remembered = 64
	values := data.Dictionary()
	if slices.Contains(d.alike, values) {
		return data, nil
	}
	if len(d.alike) > 0 && sameBytes(d.alike[0], values) {
		d.alike = append(d.alike[max(0, len(d.alike)-remembered):], values)
		return data, nil
	}
	d.alike = []arrow.ArrayData{values}
	var content body
	if err := w.add(&content, f.values, values); err != nil {
		return nil, err
	}
	w.writeDictionary(f, &content)
	return data, nil
}

func sameBytes(a, b arrow.ArrayData) bool {
	sameBuffer := func(a, b *memory.Buffer) bool {
		return a == b || a != nil && b != nil && bytes.Equal(a.Bytes(), b.Bytes())
	}
	inner, _ := a.Dictionary().(*array.Data)
	return a.Len() == b.Len() && slices.EqualFunc(a.Buffers(), b.Buffers(), sameBuffer) &&
		slices.EqualFunc(a.Children(), b.Children(), sameBytes) && (inner == nil || sameBytes(inner, b.Dictionary()))
}

// writeMerged writes a file's dictionaries, each after those that its own values use.
func (w *writer) writeMerged(fields []*field) error {
	for _, f := range fields {
		if err := w.writeMerged(f.children); err != nil {
			return err
		}
		if f.values == nil {
			continue
		}
		values, err := w.dictionary(f).merged.Dictionary(w.arena)
		if err != nil {
			return err
		}
		var content body
		if err := w.add(&content, f.values, values); err != nil {
			return err
		}
		if err := w.writeMerged([]*field{f.values}); err != nil {
			return err
		}
		w.writeDictionary(f, &content)
	}
	return nil
}

func (w *writer) writeDictionary(f *field, content *body) {
	b := flatbuffers.NewBuilder(256)
	batch := content.header(b)
	b.StartObject(dictionaryBatch + 1)
	b.PrependInt64Slot(dictionaryID, f.id, 0)
	b.PrependUOffsetTSlot(dictionaryBatch, batch, 0)
	w.dictionaryBlocks = append(w.dictionaryBlocks, w.writeMessage(framed(b, kindDictionary, b.EndObject(), content.size), content)...)
}
