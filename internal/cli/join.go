package cli

import (
	"strings"
	"time"
	_ "time/tzdata" // a static binary cannot count on the system's zone files

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/plan"
)

func newJoin() *cobra.Command {
	command := &cobra.Command{
		Use:   "join LEFT RIGHT [MORE...] [--then FILE]...",
		Short: "Pair the rows of two or more tables",
		Long: `Pair the rows of two tables, and report what matched, what did not, and why.

Rows come in LEFT's order, each one's matches in RIGHT's order, then any right-only
rows. The columns are LEFT's, then RIGHT's other than its keys. No value is changed:
text keys are equal only if their characters are, so 042 is not 42.

More inputs repeat the step with the same flags. An input of - is standard input.`,
		Example: `  tenon join orders.csv customers.csv --on customer=id -o joined.csv
  tenon join orders.csv customers.csv --on customer=id --how anti
  tenon join a.csv b.parquet --on year,month --right-select 'price_*' --right-prefix b_
  tenon join a.csv b.csv --on code --normalize trim,case --expect m:1 --unmatched-left lost.csv
  tenon join stop_times.txt trips.txt --on trip_id --then stops.txt --on stop_id`,
		Args: inputCount(2, -1),
	}
	r := newRequest(command)
	r.addJoinFlags()
	r.addStreamFlags()
	r.addOutputFlags()
	r.addResourceFlags()
	command.RunE = r.combining((*tenon.Table).Join)
	return command
}

// combining returns the body of a command that chains its inputs and writes the result.
func (r *request) combining(combine operation) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		result, err := r.chain(args, combine)
		if err != nil {
			return err
		}
		return r.write(command.Context(), result)
	}
}

// inputCount accepts from least to most inputs, or any number above least if most is negative.
func inputCount(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fault.Request("%s takes %s; the number of inputs given is %d", command.Name(), strings.TrimPrefix(command.Use, command.Name()+" "), len(args))
		}
		return nil
	}
}

func (r *request) addJoinFlags() {
	s := newSection(r.command, "Matching")
	r.addKeyFlags(s)
	r.addConditionFlags(s)
	s.choice("how", "the `KIND` of join: inner (default), left, right, full, semi, anti or cross", plan.KindNames, func(text string) error {
		kind, err := tenon.ParseKind(text)
		r.addJoin(tenon.How(kind))
		return err
	})
	r.addMatchFlag(s)
	s.value("then", "join the result so far with `FILE`; the flags that follow are that step's", func(path string) error {
		r.steps = append(r.steps, &step{then: path, argsBefore: r.command.Flags().NArg()})
		return nil
	})
	r.addShapeFlags()
	r.addGuardFlags(withRelationship)
	r.addInputFlags(true)
	r.addWindowFlags()
}

func (r *request) addKeyFlags(s section) {
	s.value("on", "columns that must be equal: `KEYS` such as id, customer=id or a,b=c; @1 is the first column, "+
		`@id the feature id or row number; an odd name goes in "quotes"`, r.joinValue(tenon.ParseOn))
	s.toggle("nulls-equal", "a missing key matches a missing key", r.joinToggle(tenon.NullsEqual()))
	r.addEqualityFlags(s)
}

func (r *request) addEqualityFlags(s section) {
	s.choice("normalize", "compare keys overlooking `WHAT`: any of trim,case,unicode,zeros", []string{"trim", "case", "unicode", "zeros"},
		func(text string) error {
			n, err := equality.ParseNormalization(strings.Split(text, ","))
			r.addJoin(tenon.Normalize(n))
			return err
		})
	s.toggle("strict", "names must match exactly, keys have one type, and no output name repeats", r.joinToggle(tenon.Strict()))
	s.value("timezone", "times without a zone are in `ZONE`, such as UTC or Europe/Oslo", func(name string) error {
		zone, err := time.LoadLocation(name)
		r.run = append(r.run, tenon.TimeZone(zone))
		return err
	})
}

func (r *request) addMatchFlag(s section) {
	s.choice("match", "of a left row's matches keep only `WHICH`: first or last", []string{"first", "last"}, func(text string) error {
		option, ok := map[string]tenon.JoinOption{"first": tenon.MatchFirst(), "last": tenon.MatchLast()}[strings.ToLower(text)]
		if !ok {
			return fault.Request("it takes first or last")
		}
		r.addJoin(option)
		return nil
	})
}

func (r *request) addShapeFlags() {
	s := newSection(r.command, "Columns")
	s.value("left-select", "write these left `COLUMNS`: a comma list of names, @3, *, price_*, /regex/, type:number, and !item to leave out",
		r.joinValue(func(list string) tenon.JoinOption { return tenon.SelectLeft(tenon.ParseColumns(list)) }))
	s.value("right-select", "write these right `COLUMNS` (default: all but the keys)",
		r.joinValue(func(list string) tenon.JoinOption { return tenon.SelectRight(tenon.ParseColumns(list)) }))
	s.value("left-prefix", "put `TEXT` in front of every left column's name", r.joinValue(tenon.LeftPrefix))
	s.value("right-prefix", "put `TEXT` in front of every right column's name (default: a repeated name becomes name_1)", r.joinValue(tenon.RightPrefix))
	s.toggle("keys-first", "move the keys to the front, as Spark does", r.joinToggle(tenon.KeysFirst()))
	s.value("indicator", "add a last column `NAME` holding both, left or right", r.joinValue(tenon.Indicator))
}

// A guardScope says whether a command pairs rows, so that their relationship can be expected.
type guardScope bool

const (
	withRelationship    guardScope = true
	withoutRelationship guardScope = false
)

func (r *request) addGuardFlags(scope guardScope) {
	s := newSection(r.command, "Checks (a failed one exits with status 3 and writes no file)")
	if scope == withRelationship {
		s.choice("expect", "the `RELATIONSHIP` of left to right rows: 1:1, 1:m or m:1", []string{"1:1", "1:m", "m:1"},
			r.joinValue(func(text string) tenon.JoinOption { return tenon.Expect(tenon.Relationship(strings.ToLower(text))) }))
	}
	s.choice("require-match", "every row of `SIDE` must match: left, right or both", []string{"left", "right", "both"},
		r.joinValue(func(text string) tenon.JoinOption { return tenon.RequireMatch(tenon.Sides(strings.ToLower(text))) }))
	s.value("max-rows", "the result has at most `N` rows", number(func(n int) { r.addJoin(tenon.MaxRows(int64(n))) }))
}
