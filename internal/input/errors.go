package input

import (
	"errors"
	"fmt"
	"io/fs"
	"unicode/utf8"
)

// ErrEmpty is a file with neither rows nor columns. Its text completes a sentence that starts with the file's name.
var ErrEmpty = errors.New("is empty")

// Describe returns err with the file's name in front, once.
func Describe(name string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// CannotWrite is Describe for an output. It returns nil if err is.
func CannotWrite(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %w", Describe(name, err))
}

// NotUTF8 finds and describes the first bad byte of text, which must have one.
func NotUTF8(text []byte) (at int, _ error) {
	for at < len(text)-1 {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return at, fmt.Errorf("byte 0x%02X is not UTF-8: name the file's encoding, as in --encoding windows-1252", text[at])
}
