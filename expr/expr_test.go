package expr

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/table"
)

func TestConstructorsSpellTheLanguage(t *testing.T) {
	a, b := Left("a"), Right("b")
	noon := time.Date(2024, 3, 4, 12, 0, 0, 5, time.FixedZone("", 3600))
	var compiler eval.Compiler
	compiler.Tables[table.Left].Schema.Fields = []table.Field{table.TextField("a", table.Inferred), table.TextField(`x" or "y`, table.Inferred)}
	compiler.Tables[table.Right].Schema.Fields = []table.Field{table.TextField("b", table.Inferred)}
	for want, e := range map[string]Expr{
		`"x"" or ""y" = ''' or '''`:                                      Equals(Column(`x" or "y`), Text("' or '")),
		"null is not null":                                               IsNotNull(Expr{}),
		"true and false and false":                                       And(And(), Or(), In(a)),
		"-9223372036854775808 - -0.05":                                   Subtract(Int(math.MinInt64), Decimal(-5, 2)),
		"5e3 % 1e-30":                                                    Modulo(Decimal(5, -3), Decimal(1, 30)),
		"double '+Inf' > double 'NaN' / double '0.1'":                    GreaterThan(Double(math.Inf(1)), Divide(Double(math.NaN()), Double(0.1))),
		"timestamp '2024-03-04T11:00:00.000000005Z'":                     Timestamp(noon),
		"timestamp '2024-03-04 12:00:00.000000005'":                      LocalTimestamp(noon),
		"date '2024-03-04' + interval '-1.5µs'":                          Add(Date(2024, 3, 4), Interval(-1500)),
		"(left.a >= right.b) is not distinct from true":                  IsNotDistinctFrom(GreaterThanOrEquals(a, b), Bool(true)),
		"left.a not between 1 and 2":                                     Not(Between(a, Int(1), Int(2))),
		"left.a in (right.b, null)":                                      In(a, b, Null()),
		"left.a like right.b or 'a' like 'b' escape '!'":                 Or(Like(a, b), LikeEscaped(Text("a"), Text("b"), '!')),
		"round(least(left.a, greatest(-right.b, 1)), -2)":                Round(Least(a, Greatest(Negate(b), Int(1))), -2),
		"length(lower(upper(trim(left.a || right.b))))":                  Length(Lower(Upper(Trim(Concat(a, b))))),
		"starts_with(substr(left.a, 1, 2), right.b)":                     StartsWith(Substr(a, Int(1), Int(2)), b),
		"ends_with(substr(left.a, 2), coalesce(right.b))":                EndsWith(SubstrFrom(a, Int(2)), Coalesce(b)),
		"contains(left.a, right.b) = regexp_matches(left.a, right.b)":    Equals(Contains(a, b), RegexpMatches(a, b)),
		"levenshtein(left.a, right.b) * jaro_winkler(left.a, right.b)":   Multiply(Levenshtein(a, b), JaroWinkler(a, b)),
		"st_intersects(left.a, right.b) = st_within(left.a, right.b)":    Equals(STIntersects(a, b), STWithin(a, b)),
		"st_contains(left.a, right.b) or st_dwithin(left.a, right.b, 5)": Or(STContains(a, b), STDWithin(a, b, Int(5))),
		"st_distance(st_point(1, 2), st_point(3, 4, 'EPSG:4326'))":       STDistance(STPoint(Int(1), Int(2)), STPointIn(Int(3), Int(4), "EPSG:4326")),
		"date_trunc('day', cast(left.a as timestamp))":                   DateTrunc("day", Cast(Case(nil, a), TimestampType)),
		"cast(cast(cast(left.a as boolean) as integer) as text)":         Cast(Cast(Cast(a, BooleanType), IntegerType), TextType),
	} {
		if parsed, err := Parse(want); e.String() != want || err != nil || parsed.String() != want {
			t.Errorf("got %s, want %s, which parses as %s, %v", e, want, parsed, err)
		}
		if _, err := compiler.Compile(want); err != nil {
			t.Error(err)
		}
	}
}

func TestDepth(t *testing.T) {
	sum, list := Int(0), Bool(true)
	for i := 1; i <= 50_000; i++ {
		sum, list = Add(sum, Int(1)), And(list, Bool(true))
		if i == MaxDepth || i == MaxDepth+1 || i == 50_000 {
			_, err := Parse(sum.String())
			if fits := i <= MaxDepth; fits != (err == nil) || !fits && !strings.Contains(err.Error(), "nests more than") {
				t.Errorf("a sum of depth %d: got %v", i, err)
			}
		}
	}
	if _, err := Parse(list.String()); err != nil {
		t.Errorf("a list built an item at a time: %v", err)
	}
}
