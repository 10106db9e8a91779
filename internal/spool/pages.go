package spool

import (
	"errors"
	"sync"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/scratch"
)

const (
	// pageBytes is the unit of writing. The system takes whole, aligned pages twice as fast as odd stretches.
	pageBytes = 64 << 10
	// reservedBytes is how much disk a lane asks for at a time.
	reservedBytes = 4 << 20
	mostLanes     = 8
)

// pages is the space of a File. The first pages are in memory. The rest take
// turns among the lanes, because only one thread can write to a file at a time.
type pages struct {
	dir   string
	lanes []lane
	pool  *mem.Pool
	kept  []byte

	mu    sync.Mutex
	count int64
	// free pages are used first: writing over one costs a fraction of adding one.
	free []int64
}

type lane struct {
	mu       sync.Mutex
	file     *scratch.File
	reserved int64
}

// Keep lets up to that many bytes stay in memory, for as long as pool is open. It is called before any write.
func (p *pages) Keep(pool *mem.Pool, bytes int64) {
	const most = 1 << 30
	p.pool, p.kept = pool, mem.Reserve[byte](pool, int(min(bytes, most))/pageBytes*pageBytes)
}

// Close deletes the files.
func (p *pages) Close() (err error) {
	for i := range p.lanes {
		if file := p.lanes[i].file; file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

func (p *pages) claim() (page int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.free) - 1; last >= 0 {
		page, p.free = p.free[last], p.free[:last]
		return page
	}
	if page, p.count = p.count, p.count+1; p.isKept(page) {
		p.pool.Count(pageBytes)
	}
	return page
}

func (p *pages) release(pages []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, pages...)
}

func (p *pages) isKept(page int64) bool { return page*pageBytes < int64(len(p.kept)) }

func (p *pages) locate(page int64) (l *lane, offset int64) {
	page -= int64(len(p.kept) / pageBytes)
	return &p.lanes[page%int64(len(p.lanes))], page / int64(len(p.lanes)) * pageBytes
}

// write stores at most a page of data.
func (p *pages) write(data []byte) (page int64, err error) {
	if page = p.claim(); p.isKept(page) {
		copy(p.kept[page*pageBytes:], data)
		return page, nil
	}
	l, offset := p.locate(page)
	if err := l.prepare(p.dir, offset); err != nil {
		return page, err
	}
	_, err = l.file.WriteAt(data, offset)
	return page, err
}

func (l *lane) prepare(dir string, offset int64) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		if l.file, err = scratch.Create(dir); err != nil {
			return err
		}
	}
	// A small file is left alone.
	if offset >= max(l.reserved, reservedBytes) {
		l.file.Reserve(offset, reservedBytes)
		l.reserved = offset + reservedBytes
	}
	return nil
}

func (p *pages) read(into []byte, page, from int64) error {
	if p.isKept(page) {
		copy(into, p.kept[page*pageBytes+from:])
		return nil
	}
	l, offset := p.locate(page)
	_, err := l.file.ReadAt(into, offset+from)
	return err
}
