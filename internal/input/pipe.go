package input

import (
	"context"
	"io"
	"time"
)

const pipeBuffer = 256 << 10

// A pipe is a reader that gives up when its context ends, even if the reader
// below is blocked. Unless a deadline can end that read, it finishes alone, into a buffer nobody uses.
type pipe struct {
	ctx    context.Context
	from   io.Reader
	buffer []byte
}

func (p *pipe) Read(into []byte) (int, error) {
	if err := context.Cause(p.ctx); err != nil {
		return 0, err
	}
	if p.ctx.Done() == nil {
		return p.from.Read(into)
	}
	if p.buffer == nil {
		p.buffer = make([]byte, pipeBuffer)
	}
	type result struct {
		n   int
		err error
	}
	done := make(chan result, 1)
	go func(buffer []byte) {
		n, err := io.ReadAtLeast(p.from, buffer, 1)
		done <- result{n, err}
	}(p.buffer[:min(len(into), pipeBuffer)])
	select {
	case r := <-done:
		return copy(into, p.buffer[:r.n]), r.err
	case <-p.ctx.Done():
		if from, ok := p.from.(interface{ SetReadDeadline(time.Time) error }); ok && from.SetReadDeadline(time.Now()) == nil {
			<-done
			_ = from.SetReadDeadline(time.Time{}) // it has just worked
		}
		return 0, context.Cause(p.ctx)
	}
}

// Fill reads until buffer is full or r ends. Unlike io.ReadFull it tells an
// ordinary end from the io.ErrUnexpectedEOF of a truncated archive.
func Fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var read int
		read, err = r.Read(buffer[n:])
		n += read
	}
	if err == io.EOF {
		err = nil
	}
	return n, err
}
