package sift

import (
	"math"

	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
)

// Every asks a Probe for all of a row's candidates.
const Every = math.MaxInt32

// A Finder is an index of the right rows. It only proposes candidates.
//
// It is built for one preference among them: right order, its reverse, or a ranking.
type Finder interface {
	// Open starts on a batch of left rows. Workers call it concurrently.
	Open(a *mem.Arena, left match.Left) Probe
	// Effort estimates the work per left row, as match.Matcher's does.
	Effort() int
}

// A Probe proposes candidates for the rows of one batch.
type Probe interface {
	// Append appends some of a row's candidates, in right order, among them the
	// n that the finder prefers. Complete says that the row has no others.
	Append(out []uint32, row, n int) (_ []uint32, complete bool)
}

// A Shortcut is a Probe that may be able to answer for a whole batch at once.
type Shortcut interface {
	// Favourites returns each row's one preferred candidate or NoRow, and
	// whether no row has any other. It returns nil if it cannot.
	Favourites() (rights []uint32, complete bool)
}
