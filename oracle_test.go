package tenon_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
)

// absent is the row on the empty side of an unmatched one.
const absent = -1

// A pairing is what a join should find, by row number.
type pairing struct {
	rows    [][2]int
	matched [2][]bool
}

// nestedLoop is the oracle that every algorithm must agree with. Pick is "", "first" or "last".
func nestedLoop(leftRows, rightRows int, kind tenon.Kind, pick string, matches func(l, r int) bool) pairing {
	p := pairing{matched: [2][]bool{make([]bool, leftRows), make([]bool, rightRows)}}
	for l := range leftRows {
		var picked []int
		for r := range rightRows {
			if matches(l, r) && (pick != "first" || picked == nil) {
				picked = append(picked, r)
			}
		}
		if pick == "last" && picked != nil {
			picked = picked[len(picked)-1:]
		}
		for _, r := range picked {
			p.matched[0][l], p.matched[1][r] = true, true
			if kind != tenon.Semi && kind != tenon.Anti {
				p.rows = append(p.rows, [2]int{l, r})
			}
		}
		if picked == nil && (kind == tenon.Left || kind == tenon.Full || kind == tenon.Anti) || picked != nil && kind == tenon.Semi {
			p.rows = append(p.rows, [2]int{l, absent})
		}
	}
	for r, matched := range p.matched[1] {
		if !matched && (kind == tenon.Right || kind == tenon.Full) {
			p.rows = append(p.rows, [2]int{absent, r})
		}
	}
	return p
}

func (p pairing) checkCounts(t *testing.T, report *tenon.Report) {
	t.Helper()
	if report.Rows != int64(len(p.rows)) {
		t.Errorf("the report has %d rows, want %d", report.Rows, len(p.rows))
	}
	for side, got := range []tenon.SideReport{report.Left, report.Right} {
		rows := int64(len(p.matched[side]))
		unmatched := int64(len(p.unmatched(side)))
		if got.Rows != rows || got.Unmatched != unmatched || got.Matched != rows-unmatched {
			t.Errorf("side %d is reported as %+v, want %d rows and %d unmatched", side, got, rows, unmatched)
		}
	}
}

func (p pairing) unmatched(side int) (rows []int) {
	for row, matched := range p.matched[side] {
		if !matched {
			rows = append(rows, row)
		}
	}
	return rows
}

var kinds = []tenon.Kind{tenon.Inner, tenon.Left, tenon.Right, tenon.Full, tenon.Semi, tenon.Anti, tenon.Cross}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func pickOptions(pick string) []tenon.JoinOption {
	return map[string][]tenon.JoinOption{"first": {tenon.MatchFirst()}, "last": {tenon.MatchLast()}}[pick]
}

// anyEngine returns a random way to run a join, none of which may change its result.
func anyEngine(t *testing.T, random *rand.Rand) []tenon.RunOption {
	t.Helper()
	level, threads := oneOf(random, kernel.Levels()...), oneOf(random, 1, 2, 5)
	switches := flow.Switches{
		BatchRows:  oneOf(random, 0, 1, 3, 17),
		ChunkBytes: oneOf(random, 0, 3, 19, 64, 300),
		HeldRows:   oneOf(random, 0, 0, 1, 4, 16),
		Collide:    random.IntN(3) == 0,
		Cluster:    random.IntN(2) == 0,
		Build:      oneOf(random, flow.BuildLeft, flow.BuildRight),
	}
	t.Logf("kernels %d, %d threads, %+v", level, threads, switches)
	t.Cleanup(kernel.Use(level))
	return []tenon.RunOption{tenon.Threads(threads), tenon.WithSwitches(switches), tenon.TempDir(t.TempDir())}
}

// A grid is a table of text cells, its header first.
type grid [][]string

// spell writes the grid with quotes where they are needed, and where quoteAnyway says.
func (g grid) spell(lineEnd string, quoteAnyway func() bool) string {
	var b strings.Builder
	for _, row := range g {
		cells := slices.Clone(row)
		for i, cell := range cells {
			if strings.ContainsAny(cell, ",\"\r\n") || len(row) == 1 && cell == "" || quoteAnyway() {
				cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
		}
		b.WriteString(strings.Join(cells, ",") + lineEnd)
	}
	return b.String()
}

func (g grid) String() string { return g.spell("\n", func() bool { return false }) }

// table returns the grid as people might save it, as a file or as a pipe.
func (g grid) table(random *rand.Rand, name string) *tenon.Table {
	odds := oneOf(random, 0, 1, 4)
	text := g.spell(oneOf(random, "\n", "\r\n"), func() bool { return random.IntN(4) < odds })
	if random.IntN(2) == 0 {
		return tenon.Read(name, strings.NewReader(text), tenon.Delimiter(','))
	}
	return tenon.Read(name, pipe{strings.NewReader(text)}, tenon.Delimiter(','))
}

// A pipe hides every method but Read.
type pipe struct{ from *strings.Reader }

func (p pipe) Read(into []byte) (int, error) { return p.from.Read(into) }

func (g grid) rows(numbers []int) grid {
	some := grid{g[0]}
	for _, row := range numbers {
		some = append(some, g[row+1])
	}
	return some
}
