package ipc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

type reader struct {
	file   *input.File
	schema *arrow.Schema
	fields []*field
	isFile bool
	blocks []int64
	notes  format.Notes
}

func open(_ context.Context, file *input.File, _ format.ReadOptions) (format.Reader, error) {
	head, err := file.Peek(8)
	if err != nil {
		return nil, err
	}
	r := &reader{file: file, isFile: bytes.HasPrefix(head, []byte(fileMagic))}
	return r, decoding(file.Name, func() error {
		stored, err := r.findSchema(head)
		if err == nil {
			r.schema, r.fields, err = readSchema(stored)
		}
		return err
	})
}

func (r *reader) findSchema(head []byte) (schema flat, err error) {
	switch {
	case len(head) < 8:
		return flat{}, errCutShort
	case bytes.HasPrefix(head, []byte("FEA1")):
		return flat{}, errors.New("it is Feather version 1: save it again as version 2")
	case r.isFile:
		random, err := r.file.Random()
		if err != nil {
			return flat{}, err
		}
		schema, r.blocks, err = readFooter(random)
		return schema, err
	}
	const largestSchema = 256 << 20
	start := 4
	if bytes.HasPrefix(head, []byte(continuation)) {
		start = 8
	}
	size := int(binary.LittleEndian.Uint32(head[start-4:]))
	if size > largestSchema {
		return flat{}, errors.New("it does not start as an Arrow file or stream does")
	}
	if head, err = r.file.Peek(start + size); err != nil {
		return flat{}, err
	}
	if len(head) < start+size || rootOf(head[start:]).byte(messageKind) != kindSchema {
		return flat{}, errCutShort
	}
	return rootOf(head[start:]).table(messageHeader), nil
}

func (r *reader) Describe() table.Description {
	return table.Description{Name: r.file.Name, Schema: table.FromArrow(r.schema), Bytes: r.file.Size()}
}

func (r *reader) Notes() format.Notes { return r.notes }

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) (err error) {
	m := &messages{isFile: r.isFile, blocks: r.blocks}
	if r.file.IsPipe() {
		m.pipe, err = r.file.Stream()
	} else {
		m.random, err = r.file.Random()
	}
	if err != nil {
		return err
	}
	s := newScan(r, run, m, request, consume)
	defer s.pool.Close()
	if err := run.Each(s.next); err != nil {
		return err
	}
	if r.notes.Warnings = nil; m.unmarked {
		r.notes.Warnings = []string{r.file.Name + " ends without Arrow's end-of-stream mark, so it may have been cut short"}
	}
	return nil
}
