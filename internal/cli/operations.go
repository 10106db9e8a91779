package cli

import (
	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/columns"
)

// newOperation completes a command on two tables, after matching has added the flags that are its own.
func newOperation(command *cobra.Command, combine operation, scope guardScope, matching func(*request, section)) *cobra.Command {
	r := newRequest(command)
	matching(r, newSection(command, "Matching"))
	r.addGuardFlags(scope)
	r.addInputFlags(true)
	if name := command.Name(); name != "append" && name != "update" {
		r.addWindowFlags()
	}
	r.addStreamFlags()
	r.addOutputFlags()
	r.addResourceFlags()
	command.RunE = r.combining(combine)
	return command
}

func newAppend() *cobra.Command {
	return newOperation(&cobra.Command{
		Use:   "append TARGET SOURCE --columns A,B",
		Short: "Add columns looked up in another table, row for row",
		Long: `Write every row of TARGET, once and in place, with columns looked up in SOURCE.

A row with no match gets missing values. Of several matches the first is used, with a
warning if they differ. Without --on, rows pair by feature id or, in tables of equal
length that have none, in order.`,
		Example: `  tenon append parcels.csv owners.csv --on parcel=ref --columns name,area -o out.csv
  tenon append counties.geojson rates.csv --on @id=fips --columns rate --as unemployment -o out.geojson`,
		Args: inputCount(2, 2),
	}, (*tenon.Table).Append, withRelationship, func(r *request, s section) {
		s.value("columns", "add SOURCE's columns `A,B`; one that it lacks is skipped with a warning", r.joinValue(tenon.ParseColumnList))
		s.value("as", "call the new columns `X,Y`", r.joinValue(func(list string) tenon.JoinOption { return tenon.As(columns.Names(list)...) }))
		r.addKeyFlags(s)
		r.addConditionFlags(s)
		r.addMatchFlag(s)
	})
}

func newUpdate() *cobra.Command {
	return newOperation(&cobra.Command{
		Use:   "update LEFT RIGHT [MORE...] --on KEYS",
		Short: "Overwrite a table's values with another's",
		Long: `Write LEFT with each column that RIGHT also has overwritten by RIGHT's values, where
they are present. Right rows that give one key different values stop the run with
status 3, unless --match chooses.`,
		Example: `  tenon update customers.csv corrections.csv --on id -o customers.csv
  tenon update readings.csv backup.csv --on station,hour --only-missing`,
		Args: inputCount(2, -1),
	}, (*tenon.Table).Update, withRelationship, func(r *request, s section) {
		r.addKeyFlags(s)
		r.addWhereFlag(s)
		r.addMatchFlag(s)
		s.toggle("only-missing", "fill gaps, and leave other values alone", r.joinToggle(tenon.OnlyMissing()))
	})
}

func newCoGroup() *cobra.Command {
	return newOperation(&cobra.Command{
		Use:   "cogroup LEFT RIGHT --on KEYS",
		Short: "Gather both tables' rows by key",
		Long: `Write one row for each key, in the order first seen: the key, then left and right, each
a list of that side's rows. Rows with a missing key form one group for each side.
Standard output is JSON Lines.`,
		Example: `  tenon cogroup orders.csv payments.csv --on customer
  tenon cogroup orders.csv payments.csv --on customer -o customers.parquet`,
		Args: inputCount(2, 2),
	}, (*tenon.Table).CoGroup, withoutRelationship, func(r *request, s section) {
		r.output.standard = "jsonl"
		r.addKeyFlags(s)
	})
}

func newIntersect() *cobra.Command {
	return newOperation(&cobra.Command{
		Use:   "intersect A B [MORE...]",
		Short: "Keep the rows that both tables have",
		Long: `Write the distinct rows of A that B has too, in the order first seen. Columns pair by
name, and a missing value equals a missing value.`,
		Example: `  tenon intersect monday.csv tuesday.csv
  tenon intersect monday.csv tuesday.parquet --all`,
		Args: inputCount(2, -1),
	}, (*tenon.Table).Intersect, withoutRelationship, func(r *request, s section) {
		r.addAllFlag(s)
		r.addEqualityFlags(s)
	})
}

func newSubtract() *cobra.Command {
	return newOperation(&cobra.Command{
		Use:   "subtract A B [MORE...]",
		Short: "Keep the rows that the second table lacks",
		Long: `Write the distinct rows of A that B lacks, in the order first seen. Columns pair by
name, and a missing value equals a missing value. With --on, write every row of A
whose key B lacks, duplicates too.`,
		Example: `  tenon subtract today.csv yesterday.csv
  tenon subtract contacts.csv unsubscribed.csv --on email --normalize trim,case`,
		Args: inputCount(2, -1),
	}, (*tenon.Table).Subtract, withoutRelationship, func(r *request, s section) {
		r.addAllFlag(s)
		r.addKeyFlags(s)
		r.addWhereFlag(s)
	})
}

func (r *request) addAllFlag(s section) {
	s.toggle("all", "count duplicate rows, as SQL's ALL does", r.joinToggle(tenon.KeepDuplicates()))
}
