// Package ipc reads and writes Arrow's IPC file and stream formats.
//
// Schemas go through Arrow's own library. Batches do not: that decodes every
// column on one goroutine, trusts the sizes in a file, and cannot write a file
// whose batches came with different dictionaries.
package ipc

import (
	"bytes"
	"fmt"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
)

const (
	fileMagic = "ARROW1"
	// continuation starts every message written since Arrow 0.15.
	continuation = "\xff\xff\xff\xff"
	endOfStream  = continuation + "\x00\x00\x00\x00"
)

// File is the format with a footer, also known as Feather, and Stream the one without. Each reads both.
var (
	File = format.Format{
		Name: "arrow", Extensions: []string{".arrow", ".feather", ".ipc"},
		Claims: startsWith(fileMagic + "\x00\x00"), Open: open, Write: writeAs(true),
	}
	Stream = format.Format{
		Name: "arrows", Extensions: []string{".arrows"},
		Claims: startsWith(continuation), Open: open, Write: writeAs(false),
	}
)

func startsWith(prefix string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(prefix)) }
}

// decoding runs a step that follows a file's offsets, which panics if they point outside it.
func decoding(name string, step func() error) error {
	if err := flow.Guard(step); err != nil {
		return fmt.Errorf("%s cannot be read as Arrow: %w", name, err)
	}
	return nil
}
