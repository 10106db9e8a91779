package eval_test

import (
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/fault"
)

// FuzzCompile checks that whatever compiles can be evaluated, and in the same way at any batch size.
func FuzzCompile(f *testing.F) {
	for _, text := range []string{
		"l.u + r.d < 3", "coalesce(l.ut, r.ts) - r.day", "case l.t when 1 then r.f else null end", "round(l.v, r.i) in (1, '2', r.t)",
		"cast(l.day - r.day as integer) * interval '1s'", "least(l.s, 'a') || r.b", "date_trunc('hour', l.ut)::date = r.t", "not l.b is distinct from r.t",
	} {
		f.Add(text, uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) { checkBatchSizes(t, text, seed) })
}

func checkBatchSizes(t *testing.T, text string, seed uint64) {
	j := randomJoin(t, rand.New(rand.NewPCG(seed, 0)))
	defer j.pool.Close()
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("%s with seed %d: %v\n%s", text, seed, r, debug.Stack())
		}
	}()
	n, err := j.bind(j.Compile, text)
	if err != nil {
		if !errors.Is(err, fault.ErrRequest) {
			t.Fatalf("%s: %v", text, err)
		}
		return
	}
	one, oneErr := j.spelled(n, 1)
	all, allErr := j.spelled(n, 100)
	if !slices.Equal(one, all) || (oneErr == nil) != (allErr == nil) {
		t.Fatalf("%s with seed %d: %q, %v by row, but %q, %v at once", text, seed, one, oneErr, all, allErr)
	}
}

// TestAnyOperands gives every operator operands of any type, whether or not they suit it.
func TestAnyOperands(t *testing.T) {
	leaves := strings.Fields("l.i r.big l.d r.w l.f r.f l.u r.u r.v l.s r.t l.t l.b r.day l.day l.ts r.ut null 1 0.5 '2' 'a' '1970-01-01' interval'1h' true")
	forms := strings.Split("?+?;?-?;?-?;?*?;?/?;?%?;-?;?||?;?=?;?<?;?<>?;? is null;? is distinct from ?;? in (?,?);? like ?;not ?;? and ?;? or ?;"+
		"case when ? then ? else ? end;case when l.i<r.i then ? else ? end;coalesce(?,?);least(?,?);abs(?);round(?);round(?,?);substr(?,?);trim(?);length(?);"+
		"levenshtein(?,?);regexp_matches(?,?);date_trunc('month',?);?::text;?::integer;?::number;?::double;?::boolean;?::date;?::timestamp;?::interval", ";")
	r := rand.New(rand.NewPCG(1, 1))
	var write func(depth int) string
	write = func(depth int) string {
		if depth == 0 {
			return leaves[r.IntN(len(leaves))]
		}
		text := forms[r.IntN(len(forms))]
		for strings.Contains(text, "?") {
			text = strings.Replace(text, "?", "("+write(r.IntN(depth))+")", 1)
		}
		return text
	}
	for seed := range uint64(8000) {
		checkBatchSizes(t, write(1+r.IntN(3)), seed)
	}
}
