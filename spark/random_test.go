package spark_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
)

// TestRandomRequests runs the seeds in TENON_SPARK_SEEDS, such as 100-200, or else one for each shape of request.
func TestRandomRequests(t *testing.T) {
	cluster(t)
	first, last := uint64(1), uint64(12)
	if seeds := os.Getenv("TENON_SPARK_SEEDS"); seeds != "" {
		_, err := fmt.Sscanf(seeds, "%d-%d", &first, &last)
		must(t, err)
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			d := dice{rand.New(rand.NewPCG(seed, 0))}
			f := folderOf(t, nil)
			left, right := d.table(t, f, "left", "a"), d.table(t, f, "right", "b")
			r := request{command: d.command(int(seed), left, right), format: d.pick(".csv", ".csv", ".jsonl", ".parquet"), reports: d.IntN(3) == 0, unmatched: d.IntN(8) == 0}
			t.Log(r.command, r.format, f.agree(t, r).status)
		})
	}
}

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// maybe picks half of the time.
func (d dice) maybe(choices ...string) string { return d.pick("", " "+d.pick(choices...)) }

// table writes a file of some format with the columns k, n, t, x and one of its own, and returns its name.
func (d dice) table(t *testing.T, f folder, name, own string) string {
	t.Helper()
	end := d.pick("\n", "\r\n")
	text := d.pick("", "\uFEFF") + "k,n,t,x," + own + end
	notes := []string{"", "plain", " spaced ", `"a, b"`, `"say ""hi"""`, `5" pipe`, `back\slash`, "${env:HOME}", "#1", "é😀"}
	if d.IntN(4) == 0 {
		notes = append(notes, "\"two\nlines, \"\"q\"\"\r\n\"")
	}
	for range 8 + d.IntN(20) {
		text += strings.Join([]string{
			d.pick("a", "a", "b", "A", " b", "042", "42", "NA", ""), d.pick("1", "2", "2", "3", "-4", "10", ""),
			fmt.Sprintf("2024-03-%dT2%d:%d0:00Z", 30+d.IntN(2), d.IntN(4), d.IntN(6)), d.pick("0.5", "1.50", "2", "3.0", "-0.25", "0.1", ""), d.pick(notes...),
		}, ",") + end
	}
	must(t, os.WriteFile(f.path(name+".csv"), []byte(text), 0o600))
	format := d.pick(".csv", ".csv", ".jsonl", ".parquet")
	if format != ".csv" {
		if e := run(t, "subtract", f.path(name+".csv"), f.path(name+".csv"), "--on", "t=k", "-o", f.path(name+format)); e.status != 0 {
			t.Fatal(e.stderr)
		}
	}
	return name + format
}

// command takes the shapes of request in turn, so that a few seeds have them all.
func (d dice) command(turn int, left, right string) string {
	keys := " --on " + d.pick("k", "k", "n", "k,n", "n=x", "x") + d.maybe("--nulls-equal", "--normalize trim,case,zeros", "--null NA", "--type n=integer")
	how := " --how " + d.pick("inner", "left", "right", "full", "full", "semi", "anti")
	shape := d.maybe("--indicator from", "--keys-first", "--left-prefix l_ --right-prefix r_", "--right-select k,b")
	where := " --where '" + d.pick("l.n < r.n", "l.x + 1 >= r.x * 2", "abs(l.n - r.x) <= 1.5 or l.k = r.k", "l.t between r.t and r.t + interval ''90 minutes''",
		"l.n in (1, 2) and r.k like ''_''", "coalesce(l.x, 0) <> r.n / 2", "lower(trim(l.k)) is not distinct from r.k") + "'"
	window := " --time t --window " + d.pick("fixed:1h", "fixed:2h+30m", "sliding:1h/20m", "session:40m", "calendar:day --timezone Europe/Oslo", "calendar:month")
	someKeys := d.pick("", keys, keys)
	shapes := []struct{ operation, flags string }{
		{"join", keys + how + shape + d.maybe("--match first", "--match last")},
		{"join", someKeys + where + how + shape + d.maybe("--match first", "--match last")},
		{"join", someKeys + how + " --asof 'l.t " + d.pick(">=", ">", "<=", "<") + " r.t'" + d.maybe("--tolerance 1h", where) + d.maybe("--distance-column gap")},
		{"join", someKeys + how + " --nearest '" + d.pick("abs(l.n - r.n)", "abs(l.x - r.x)", "levenshtein(l.k, r.k)") + "' --k " + strconv.Itoa(1+d.IntN(3)) +
			d.maybe("--ties", "--tolerance 1") + d.maybe("--distance-column gap")},
		{"join", keys + how + d.pick(window, window, " --time t --within 30m")},
		{"append", keys + " --columns b,x" + d.maybe("--match last", "--as p,q")},
		{"update", keys + d.pick(" --match first", " --match last", " --match first", "") + d.maybe("--only-missing")},
		{"cogroup", keys + d.maybe(window)},
		{d.pick("intersect", "subtract"), " --names k,n,t,x,c --skip 1" + d.maybe("--all")},
		{"subtract", keys + d.maybe(window)},
		{"join", keys + how + " --then " + right + " --on t --how left" + d.maybe("--match last")},
		{"join", keys + how + d.pick(" --expect 1:1", " --expect m:1 --match first", " --require-match left", " --max-rows 20", " --max-rows 60")},
	}
	s := shapes[turn%len(shapes)]
	if strings.Contains(s.flags, "--names") {
		left, right = "left.csv", d.pick("left.csv", "right.csv")
	}
	return s.operation + " " + left + " " + right + s.flags
}
