package spool

import (
	"sync"

	"github.com/tenon/tenon/internal/mem"
)

// A Stream is the blocks of a file whose space is given back together.
type Stream struct {
	space *pages

	mu    sync.RWMutex
	pages []int64
	tail  []byte // what does not fill a page yet
}

// NewStream returns an empty stream in the file.
func (f *File) NewStream() *Stream { return &Stream{space: &f.pages} }

// Write adds the rows of a batch from from up to to as one block. Workers call it concurrently.
func (s *Stream) Write(scratch *mem.Arena, batch *Batch, from, to int) (Block, error) {
	data, size, err := batch.encode(scratch, from, to)
	if err != nil {
		return Block{}, err
	}
	block := Block{Rows: to - from, Bytes: size, stream: s, stored: uint32(len(data) / wordBytes), checksum: checksum(data)}
	s.mu.Lock()
	defer s.mu.Unlock()
	block.offset = int64(len(s.pages))*pageBytes + int64(len(s.tail))
	for len(data) > 0 && err == nil {
		n := min(len(data), pageBytes-len(s.tail))
		if n == pageBytes {
			err = s.addPage(data[:n])
		} else if s.tail = append(s.tail, data[:n]...); len(s.tail) == pageBytes {
			err = s.addPage(s.tail)
		}
		data = data[n:]
	}
	return block, err
}

func (s *Stream) addPage(data []byte) error {
	page, err := s.space.write(data)
	s.pages, s.tail = append(s.pages, page), s.tail[:0]
	return err
}

// Flush frees the memory that writing takes.
func (s *Stream) Flush() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.tail) > 0 {
		err = s.addPage(s.tail)
	}
	s.tail = nil
	return err
}

// Free lets other streams have the space. Nothing may be reading or writing the blocks, now or later.
func (s *Stream) Free() {
	s.space.release(s.pages)
	s.pages, s.tail = nil, nil
}

func (s *Stream) readAt(into []byte, offset int64) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for len(into) > 0 {
		index, from := int(offset/pageBytes), offset%pageBytes
		n := min(len(into), int(pageBytes-from))
		if index == len(s.pages) {
			copy(into, s.tail[from:])
		} else if err := s.space.read(into[:n], s.pages[index], from); err != nil {
			return err
		}
		into, offset = into[n:], offset+int64(n)
	}
	return nil
}
