package outlet

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/input"
)

// An Aside is a file of the rows that were not joined, from any input: where each stood, why, and the row.
type Aside struct {
	path   string
	file   *os.File
	buffer *bufio.Writer
	write  func(where, reason, row string) error
}

// OpenAside opens the file, and keeps that many of its bytes.
func OpenAside(path string, keep int64) (*Aside, error) {
	extension := strings.ToLower(filepath.Ext(path))
	isJSON := extension == ".jsonl" || extension == ".ndjson" || extension == ".json"
	if !isJSON && extension != ".csv" && extension != ".txt" && extension != "" {
		return nil, fault.Request("%s: rows are set aside as .csv or .jsonl", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, input.CannotWrite(path, err)
	}
	a := &Aside{path: path, file: file, buffer: bufio.NewWriter(file)}
	size, err := a.Sync()
	if err == nil && size > keep {
		size, err = keep, os.Truncate(path, keep)
	}
	if isJSON {
		a.write = jsonLines(a.buffer)
	} else if a.write = csvLines(a.buffer); err == nil && size == 0 {
		err = a.write("place", "reason", "row")
	}
	if err != nil {
		return nil, errors.Join(input.CannotWrite(path, err), file.Close())
	}
	return a, nil
}

func csvLines(out *bufio.Writer) func(where, reason, row string) error {
	lines := csv.NewWriter(out)
	return func(where, reason, row string) error { return lines.Write([]string{where, reason, row}) }
}

func jsonLines(out io.Writer) func(where, reason, row string) error {
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	return func(where, reason, row string) error {
		return lines.Encode(map[string]string{"place": where, "reason": reason, "row": row})
	}
}

// Add adds a row.
func (a *Aside) Add(where, reason string, row []byte) error {
	return input.CannotWrite(a.path, a.write(where, reason, string(row)))
}

// Flush shows the rows so far to readers of the file.
func (a *Aside) Flush() error { return input.CannotWrite(a.path, a.buffer.Flush()) }

// Sync makes the rows so far safe, and returns their size.
func (a *Aside) Sync() (int64, error) {
	info, err := a.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0, input.CannotWrite(a.path, err)
	}
	size := info.Size() + int64(a.buffer.Buffered())
	return size, input.CannotWrite(a.path, errors.Join(a.buffer.Flush(), a.file.Sync()))
}

// Close flushes the file.
func (a *Aside) Close() error { return errors.Join(a.Flush(), a.file.Close()) }
