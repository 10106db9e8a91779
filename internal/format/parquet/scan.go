package parquet

import (
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/mem"
)

// A piece has about pieceRows rows and at most pieceBytes of decoded columns, or
// less if memory is short. Each becomes a row group of the output, and small groups compress badly.
const (
	pieceRows  = 128 << 10
	pieceBytes = 56 << 20
	// Rows that are to become text take many times their size, and go out in turn.
	spelledRows, spelledCells = 16 << 10, 512 << 10
)

// A scan cuts the row groups of one Read into pieces, each of which is a task.
type scan struct {
	*reader
	run     *flow.Run
	request format.Request
	leaves  []int
	spare   *mem.Lender
	// mergeable is false when the dictionaries of several groups might not fit one index type.
	mergeable bool

	group   int   // the next group to start
	nextRow int64 // counts from the start of the file
	split   *splitGroup
	counted []uint32
}

func newScan(r *reader, run *flow.Run, request format.Request, pool *mem.Pool) *scan {
	s := &scan{reader: r, run: run, request: request, spare: mem.NewLender(pool), mergeable: true}
	for _, index := range request.Columns {
		node := r.schema.Columns[index]
		for leaf := node.First; leaf < node.End; leaf++ {
			s.leaves = append(s.leaves, leaf)
			s.mergeable = s.mergeable && !r.schema.Leaves[leaf].Type.Categorical
		}
	}
	return s
}

// next returns the next piece, or nil at the end.
func (s *scan) next() *piece {
	if s.split == nil || s.split.issued == s.split.rows {
		s.split = nil
		for s.group < len(s.footer.Groups) && s.skips(s.group) {
			s.run.Advance(s.storedBytes(s.group))
			s.nextRow += s.footer.Groups[s.group].Rows
			s.group++
		}
		if s.group == len(s.footer.Groups) {
			return nil
		}
		rows := s.footer.Groups[s.group].Rows
		// A group that is only somewhat large stays whole, so that its chunks can be copied, unless workers would idle.
		fit := s.rowsThatFit(s.group)
		if rows <= fit || rows <= int64(s.run.BatchRows(2*int(fit))) && len(s.footer.Groups) >= 2*s.run.Threads {
			return s.wholeGroups()
		}
		pieces := (rows-1)/fit + 1
		s.split = newSplitGroup(s, s.group, (rows-1)/pieces+1)
		s.group++
	}
	g := s.split
	p := &piece{scan: s, firstRow: s.nextRow, firstGroup: g.group, endGroup: g.group + 1, split: g, from: g.issued}
	p.rows = int(min(g.step, g.rows-g.issued))
	p.bytes = int64(float64(s.storedBytes(g.group)) * float64(p.rows) / float64(g.rows))
	g.issued += int64(p.rows)
	s.nextRow += int64(p.rows)
	return p
}

// wholeGroups returns a piece of the next group and, if that is small, of those that fit behind it.
func (s *scan) wholeGroups() *piece {
	p := &piece{scan: s, firstRow: s.nextRow, firstGroup: s.group}
	for {
		p.rows += int(s.footer.Groups[s.group].Rows)
		p.bytes += s.storedBytes(s.group)
		s.group++
		if s.group == len(s.footer.Groups) || !s.mergeable ||
			int64(p.rows)+s.footer.Groups[s.group].Rows > min(s.rowsThatFit(p.firstGroup), s.rowsThatFit(s.group)) {
			break
		}
		if _, useless := s.useless(s.group); useless || s.footer.Groups[s.group].Rows == 0 {
			break
		}
	}
	p.endGroup = s.group
	s.nextRow += int64(p.rows)
	return p
}

// rowsThatFit returns how many rows like those of a group make a piece.
func (s *scan) rowsThatFit(group int) int64 {
	g := &s.footer.Groups[group]
	rows := int64(max(s.request.BatchRows, pieceRows))
	if s.request.Speller != nil {
		rows = int64(max(s.request.BatchRows, min(spelledRows, spelledCells/(len(s.leaves)+1)), spelledRows/64))
	}
	if g.Rows > 0 {
		rows = min(rows, max(1, int64(s.pieceBytes())/(s.decodedBytes(group)/g.Rows+1)))
	}
	return int64(s.run.BatchRows(int(rows)))
}

func (s *scan) pieceBytes() int { return min(pieceBytes, 2*s.run.BatchBytes()) }

func (s *scan) decodedBytes(group int) (bytes int64) {
	for _, leaf := range s.leaves {
		bytes += decodedSize(&s.footer.Groups[group].Chunks[leaf].Chunk, 4)
	}
	return bytes
}

// numbers returns 0, 1, 2 and so on. Pieces share them.
func (s *scan) numbers(n int) []uint32 {
	for s.counted = slices.Grow(s.counted, max(0, n-len(s.counted))); len(s.counted) < n; {
		s.counted = append(s.counted, uint32(len(s.counted)))
	}
	return s.counted[:n]
}

func (s *scan) storedBytes(group int) (bytes int64) {
	chunks := s.footer.Groups[group].Chunks
	for i := range chunks {
		bytes += chunks[i].Chunk.Compressed
	}
	return bytes
}

// skips reports that a group need not be read, and tells the request if it is pruned.
func (s *scan) skips(group int) bool {
	rows := s.footer.Groups[group].Rows
	if rows == 0 {
		return true
	}
	missing, useless := s.useless(group)
	if useless {
		s.request.Prune.Skipped(rows, missing)
	}
	return useless
}
