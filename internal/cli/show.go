package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
)

func newShow() *cobra.Command {
	command := &cobra.Command{
		Use:   "show FILE",
		Short: "Print the first rows of a table",
		Example: `  tenon show orders.csv
  tenon show orders.parquet -n 3 --truncate 0 --vertical`,
		Args: inputCount(1, 1),
	}
	r, layout := newRequest(command), tenon.Layout{}
	s := newSection(command, "Layout")
	s.value("rows,n", "print `N` rows (default 20)", number(func(n int) { layout.Rows = cmp.Or(n, -1) }))
	s.value("truncate", "cut cells to `N` characters, or 0 for no limit (default 20)", number(func(n int) { layout.Truncate = cmp.Or(n, -1) }))
	s.toggle("vertical", "print one line for each cell", func() { layout.Vertical = true })
	r.addInputFlags(false)
	r.addResourceFlags()
	command.RunE = func(command *cobra.Command, args []string) error {
		report, err := r.openOne(args[0]).Show(command.Context(), os.Stdout, layout, r.run...)
		if err == nil {
			r.print(report)
		}
		return err
	}
	return command
}

func newSchema() *cobra.Command {
	command := &cobra.Command{
		Use:   "schema FILE",
		Short: "Print the columns of a table and their types",
		Long: `Print the columns of a table and their types.

A CSV column is shown with the type it would get in Parquet: one that every cell keeps
its value in. A column holding 0033 stays a string.`,
		Example: `  tenon schema orders.csv
  tenon schema weather.csv --null NA`,
		Args: inputCount(1, 1),
	}
	r := newRequest(command)
	r.addInputFlags(false)
	r.addResourceFlags()
	command.RunE = func(command *cobra.Command, args []string) error {
		return r.openOne(args[0]).PrintSchema(command.Context(), os.Stdout, r.run...)
	}
	return command
}
