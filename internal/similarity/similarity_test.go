package similarity

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func plainJaroWinkler(a, b []rune) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	reach, taken := max(max(len(a), len(b))/2-1, 0), make([]bool, len(b))
	var matched []rune
	for i, r := range a {
		for j := max(0, i-reach); j < min(len(b), i+reach+1); j++ {
			if !taken[j] && b[j] == r {
				taken[j], matched = true, append(matched, r)
				break
			}
		}
	}
	swapped, next, prefix := 0, 0, 0
	for j, r := range b {
		if taken[j] {
			if matched[next] != r {
				swapped++
			}
			next++
		}
	}
	for prefix < min(4, len(a), len(b)) && a[prefix] == b[prefix] {
		prefix++
	}
	return winkler(jaro(len(matched), swapped/2, len(a), len(b)), prefix)
}

func randomText(r *rand.Rand, alphabet []rune, longest int) string {
	text := make([]rune, r.IntN(longest+1))
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func mistype(r *rand.Rand, text string, edits int) string {
	runes := []rune(text)
	for range edits {
		at := r.IntN(len(runes) + 1)
		runes = slices.Replace(runes, at, min(at+r.IntN(2), len(runes)), []rune{'a' + r.Int32N(26)}[:r.IntN(2)]...)
	}
	return string(runes)
}

var alphabets = [][]rune{[]rune("ab"), []rune("abcdeAé日😀 "), []rune("abcdefghijklmnopqrstuvwxyz")}

func TestKnownSimilarities(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{{"MARTHA", "MARHTA", 0.9611}, {"DWAYNE", "DUANE", 0.84}, {"DIXON", "DICKSONX", 0.8133}, {"abc", "xyz", 0}, {"", "a", 0}, {"", "", 1}} {
		var q Query
		q.Set([]byte(c.a))
		if got := q.JaroWinkler([]byte(c.b)); math.Abs(got-c.want) > 1e-4 {
			t.Errorf("%q and %q: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

func TestMeasuresAgreeWithPlainOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var q Query
	for round := range 6000 {
		alphabet, longest := alphabets[round%3], []int{5, 20, 70, 200}[round%4]
		a, b := randomText(r, alphabet, longest), randomText(r, alphabet, longest)
		if round%5 == 0 {
			b = mistype(r, a, 4)
		}
		q.Set([]byte(a))
		if got, want := q.Levenshtein([]byte(b)), levenshtein.ComputeDistance(a, b); got != want {
			t.Fatalf("levenshtein(%q, %q) = %d, want %d", a, b, got, want)
		}
		if got, want := q.JaroWinkler([]byte(b)), plainJaroWinkler([]rune(a), []rune(b)); got != want {
			t.Fatalf("jaro_winkler(%q, %q) = %v, want %v", a, b, got, want)
		}
	}
}

func indexOf(t testing.TB, metric Metric, texts []string) *Index {
	pool := mem.NewPool()
	t.Cleanup(pool.Close)
	a := mem.NewArena(pool)
	b := vector.NewTextBuilder(a, len(texts)+1)
	for _, text := range texts {
		b.Add([]byte(text))
	}
	b.EndMissing()
	return NewIndex(a, metric, b.Text, vector.Range(a, 0, len(texts)+1).Rows)
}

func measureAll(metric Metric, texts []string, query string, want Want) (hits []Hit) {
	s := Searcher{x: &Index{metric: metric}}
	s.query.Set([]byte(query))
	for row, text := range texts {
		if d := s.distance([]byte(text)); d <= want.Limit {
			hits = append(hits, Hit{uint32(row), d})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Distance, b.Distance) })
	kept := min(want.K, len(hits))
	for want.Ties && kept < len(hits) && hits[kept].Distance == hits[kept-1].Distance {
		kept++
	}
	return hits[:kept]
}

func TestNearestAgreesWithMeasuringAll(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var s Searcher
	for round := range 120 {
		metric, alphabet := Metric(round%2), alphabets[r.IntN(3)]
		longest, texts := []int{4, 12, 24, 24, 400}[r.IntN(5)], make([]string, []int{0, 5, 60, 700, 700}[r.IntN(5)])
		if longest > 100 {
			texts = texts[:len(texts)/10]
		}
		for i := range texts {
			if texts[i] = randomText(r, alphabet, longest); i > 0 && r.IntN(2) == 0 {
				texts[i] = mistype(r, texts[r.IntN(i)], r.IntN(4))
			}
		}
		x := indexOf(t, metric, texts)
		for range 40 {
			query := randomText(r, alphabet, longest)
			if len(texts) > 0 && r.IntN(5) > 0 {
				query = mistype(r, texts[r.IntN(len(texts))], r.IntN(6))
			}
			want := Want{K: []int{1, 1, 3, All}[r.IntN(4)], Ties: r.IntN(2) == 0, Limit: math.Inf(1)}
			if r.IntN(2) == 0 {
				want.Limit = float64(r.IntN(11)-1) / []float64{2, 20}[metric]
			}
			got, complete := s.Nearest(x, []byte(query), want)
			if expected := measureAll(metric, texts, query, want); complete != (len(got) < want.K) || !slices.Equal(got, expected) {
				t.Fatalf("round %d, %q, %+v: got %v, %v; want %v", round, query, want, got, complete, expected)
			}
		}
	}
}

func BenchmarkNearest(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	word := func(syllables int) string {
		var w strings.Builder
		for range syllables {
			w.WriteString(string("bcdfghklmnprstvz"[r.IntN(16)]) + string("aeiou"[r.IntN(5)]))
		}
		return w.String()
	}
	given := make([]string, 500)
	for i := range given {
		given[i] = word(2 + r.IntN(2))
	}
	for _, size := range []int{500, 2000, 20000, 200000} {
		names, queries := make([]string, size), make([][]byte, 2000)
		for i := range names {
			names[i] = given[r.IntN(len(given))] + " " + word(2+r.IntN(3))
		}
		for i := range queries {
			queries[i] = []byte(mistype(r, names[r.IntN(size)], r.IntN(4)))
		}
		for metric, name := range []string{"levenshtein", "jaro_winkler"} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				x := indexOf(b, Metric(metric), names)
				var s Searcher
				for i := 0; b.Loop(); i++ {
					_, _ = s.Nearest(x, queries[i%len(queries)], Want{K: 1, Limit: math.Inf(1)})
				}
			})
		}
	}
}
