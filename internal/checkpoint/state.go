// Package checkpoint lets a stream that was killed go on, with no row lost or repeated.
//
// The state holds no rows, only where to read them again. It moves on together with the output:
//
//  1. The part is prepared: it is safe, but nobody sees it.
//  2. The state that follows the part is saved as pending, with the part's receipt.
//  3. The part is committed.
//  4. The pending state replaces the current one.
//
// A run that finds a pending state asks the destination whether its part was committed, and goes on from the state that fits.
package checkpoint

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/outlet"
	"github.com/tenon/tenon/internal/windowed"
)

// version is that of the state's format.
const version = 1

// A State is how far a stream has come.
type State struct {
	Version int
	ID      string
	// Destination and Request tell the stream from others. Request is empty until a run has planned its joins.
	Destination, Request string
	// Parts counts the committed parts, and Receipt is the last one's.
	Parts   int64
	Receipt []byte `json:",omitempty"`
	// Asides has the size of each file of rows that were set aside.
	Asides   map[string]int64
	Progress *windowed.Progress
}

// A folder keeps a stream's state.
type folder struct {
	path string
	lock *os.File
}

const current, pending = "state.json", "pending.json"

func openFolder(path string) (*folder, error) {
	f := &folder{path: path}
	err := os.MkdirAll(path, 0o700)
	if err == nil {
		f.lock, err = os.OpenFile(f.file("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, f.describe(err)
	}
	if err := lock(f.lock); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock the state in %s, which another run may be using: %w", path, err), f.lock.Close())
	}
	return f, nil
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func (f *folder) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the state in %w", input.Describe(f.path, err))
}

// load returns nil if there is no such file.
func (f *folder) load(name string) (*State, error) {
	text, err := os.ReadFile(f.file(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, f.describe(err)
	}
	var s State
	// The version counts even if the rest does not decode.
	if err = json.Unmarshal(text, &s); s.Version > version {
		return nil, fault.Request("the state in %s has format %d, and this tenon reads up to %d: use a newer tenon", f.path, s.Version, version)
	}
	if err != nil || s.Version < 1 || s.ID == "" {
		return nil, fmt.Errorf("%s is damaged, or is not tenon's state", f.file(name))
	}
	return &s, nil
}

func newState(destination string) *State {
	return &State{Version: version, ID: rand.Text(), Destination: destination}
}

func (f *folder) save(name string, text []byte) error {
	const unfinished = "unfinished.tmp"
	file, err := os.OpenFile(f.file(unfinished), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return f.describe(err)
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return f.describe(err)
	}
	return f.rename(unfinished, name)
}

func (f *folder) rename(from, to string) error {
	if err := os.Rename(f.file(from), f.file(to)); err != nil {
		return f.describe(err)
	}
	return f.describe(outlet.SyncFolder(f.path))
}

func (f *folder) errOtherRequest() error {
	return fault.Request("the state in %s belongs to another request, or to other inputs: run that one, or start afresh with another --state", f.path)
}
