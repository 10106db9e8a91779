package ipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

var errCutShort = errors.New("it is cut short or damaged")

// A message is a schema, a dictionary or a batch. Only a pipe's body has been read.
type message struct {
	flat
	body *io.SectionReader
}

// messages reads a stream, or the blocks that a file's footer lists.
type messages struct {
	pipe   io.Reader
	random *io.SectionReader
	at     int64
	// blocks, for a file, has the offsets of the messages that are left.
	blocks []int64
	isFile bool
	// unmarked says that a stream ended without saying so.
	unmarked bool
}

// section returns the next size bytes, or io.EOF if there are none.
func (m *messages) section(size int64) (*io.SectionReader, error) {
	var left int64
	from, start := io.ReaderAt(m.random), m.at
	if m.pipe == nil {
		left = m.random.Size() - m.at
	} else {
		// The buffer grows with what arrives, whatever size is claimed.
		const trusted = 16 << 20
		data := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), trusted)+bytes.MinRead))
		if _, err := data.ReadFrom(io.LimitReader(m.pipe, size)); err != nil {
			return nil, err
		}
		from, start, left = bytes.NewReader(data.Bytes()), 0, int64(data.Len())
	}
	switch {
	case left == 0 && size > 0:
		return nil, io.EOF
	case size < 0 || size > left || start < 0:
		return nil, errCutShort
	}
	m.at += size
	return io.NewSectionReader(from, start, size), nil
}

func (m *messages) bytes(size int64) ([]byte, error) {
	section, err := m.section(size)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(section, data)
	return data, err
}

// next returns nil after the last message.
func (m *messages) next() (*message, error) {
	if m.isFile {
		if len(m.blocks) == 0 {
			return nil, nil
		}
		m.at, m.blocks = m.blocks[0], m.blocks[1:]
	}
	prefix, err := m.bytes(4)
	if errors.Is(err, io.EOF) && !m.isFile {
		m.unmarked = true
		return nil, nil
	}
	var next *message
	if err == nil {
		next, err = m.after(prefix)
	}
	if errors.Is(err, io.EOF) || err == nil && next == nil && m.isFile {
		err = errCutShort
	}
	return next, err
}

func (m *messages) after(prefix []byte) (_ *message, err error) {
	if string(prefix) == continuation {
		if prefix, err = m.bytes(4); err != nil {
			return nil, err
		}
	}
	header, err := m.bytes(int64(int32(binary.LittleEndian.Uint32(prefix))))
	if err != nil || len(header) == 0 {
		return nil, err
	}
	next := &message{flat: rootOf(header)}
	next.body, err = m.section(next.int64(messageBodyLength))
	return next, err
}

// readFooter returns a file's schema, and the offsets of its dictionaries and then its batches.
func readFooter(file *io.SectionReader) (schema flat, blocks []int64, err error) {
	const tailBytes = 4 + len(fileMagic)
	m := messages{random: file, at: file.Size() - int64(tailBytes)}
	tail, err := m.bytes(int64(tailBytes))
	if err != nil {
		return flat{}, nil, err
	}
	if string(tail[4:]) != fileMagic {
		return flat{}, nil, errCutShort
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	m.at -= int64(tailBytes) + size
	data, err := m.bytes(size)
	if err != nil {
		return flat{}, nil, err
	}
	footer := rootOf(data)
	for block := range slices.Chunk(append(footer.numbers(footerDictionaries, 3), footer.numbers(footerBatches, 3)...), 3) {
		blocks = append(blocks, block[0])
	}
	return footer.table(footerSchema), blocks, nil
}
