package tenon_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
)

func TestRowGroupsOutsideTheOtherSidesKeysAreSkipped(t *testing.T) {
	w := newWorkshop(t, 400_000)
	if _, err := tenon.Open(w.path("l.csv")).WriteFile(t.Context(), w.path("l.parquet")); err != nil {
		t.Fatal(err)
	}
	// Damage in the last group shows whether it is read.
	file, err := os.ReadFile(w.path("l.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	clear(file[len(file)*3/5 : len(file)*95/100])
	w.save("l.parquet", string(file))
	large, small := tenon.Open(w.path("l.parquet")), text("k\n5\n7\n")
	for name, joined := range map[string]*tenon.Table{"left": large.Join(small, tenon.On("k")), "right": small.Join(large, tenon.On("k"))} {
		got, report := written(t, joined, tenon.WithSwitches(flow.Switches{Build: map[string]flow.Build{"left": flow.BuildRight, "right": flow.BuildLeft}[name]}))
		checkText(t, "with the large side "+name+", the result", fmt.Sprint(got, report.Left.Unmatched+report.Right.Unmatched), "k,a\n5,l5\n7,l7\n399998")
	}
	if _, err := large.Join(small, tenon.On("k"), tenon.How(tenon.Left)).WriteFile(t.Context(), w.path("out.csv")); err == nil {
		t.Error("a left join did not read the damaged group")
	}
}
