// Package outlet writes an endless result as a series of parts, each of which appears whole or not at all.
package outlet

import (
	"context"
	"io"
)

// A Destination is where the parts go.
type Destination interface {
	// Name is what messages call the destination. Its extension may say the format.
	Name() string
	Connect(ctx context.Context, options Options) (Sink, error)
}

// Options describe the run that writes.
type Options struct {
	// Extension is what the parts' files end in.
	Extension string
	// ID is set if the run keeps state. Every run on that state has the same.
	ID string
	// Resumes says that what the destination holds is this result's earlier parts.
	Resumes   bool
	Overwrite bool
}

// A Sink takes one part after another. A part is committed in two steps, so that the state can be saved between them.
type Sink interface {
	// Begin starts a part. Parts count from 1.
	Begin(ctx context.Context, part int64) (io.Writer, error)
	// Prepare makes the part safe, but not visible, and returns what Recover would need.
	Prepare(ctx context.Context) (receipt []byte, err error)
	Commit(ctx context.Context) error
	// Recover settles a part that a killed run had prepared, and says whether it is committed now.
	Recover(ctx context.Context, receipt []byte) (committed bool, err error)
	// Close drops a part that is not prepared.
	Close() error
}

// Lines is a Destination that takes nothing but JSON Lines.
type Lines interface {
	Destination
	TakesJSONLines()
}
