package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/printable"
	"github.com/tenon/tenon/internal/suggest"
)

func newExplain() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain LEFT RIGHT [MORE...] [--then FILE]...",
		Short: "Say what a join would do, or find its keys",
		Long: `Say what a join would do: its method, its columns, its exact number of rows and its
report. It takes every flag of join, and writes no file but the one --report names.

With no key or condition, rank the likely keys and print a join command to run.
With --spark, print the SQL first; -q then leaves out the counting.`,
		Example: `  tenon explain orders.csv customers.csv
  tenon explain orders.csv customers.csv --on customer=id --how left
  tenon explain orders.csv customers.csv --on customer=id --report join.html`,
		Args: inputCount(2, -1),
	}
	r := newRequest(command)
	r.addJoinFlags()
	r.addOutputFlags()
	r.addResourceFlags()
	for _, name := range []string{"output", "to", "out-delimiter", "out-sheet", "overwrite", "unmatched-left", "unmatched-right", "quiet"} {
		command.Flags().Lookup(name).Hidden = true // accepted, so that any join can be explained by changing one word
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		r.output.formatted = false
		options, finish := r.withProgress()
		text, err := r.explain(command.Context(), args, options)
		if finish(); err == nil {
			_, err = fmt.Print(text)
		}
		return err
	}
	return command
}

func (r *request) explain(ctx context.Context, args []string, options []tenon.RunOption) (string, error) {
	var lastLeft, lastRight *tenon.Table
	result, err := r.chain(args, func(left, right *tenon.Table, options ...tenon.JoinOption) *tenon.Table {
		lastLeft, lastRight = left, right
		return left.Join(right, options...)
	})
	if err != nil {
		return "", err
	}
	if r.spark == nil && (!r.command.Flags().Changed("on") || len(r.steps) > 1) {
		if _, err := result.Schema(ctx, r.run...); lacksCondition(err) {
			keys, err := lastLeft.SuggestKeys(ctx, lastRight, options...)
			return r.advice(keys), err
		}
	}
	explanation, err := result.Explain(ctx, options...)
	if err != nil {
		return "", err
	}
	return explanation.String(), nil
}

// lacksCondition tells the error for a join with no key from that for a key with no column.
func lacksCondition(err error) bool {
	e, ok := errors.AsType[*tenon.ColumnError](err)
	return ok && errors.Is(err, tenon.ErrColumnDoesNotExist) && len(e.Columns) == 0
}

func (r *request) advice(keys []tenon.SuggestedKey) string {
	if len(keys) == 0 {
		return "no likely key: no columns share enough values to tell rows apart\n" +
			"If the values are spelled differently, name the columns with --on LEFT=RIGHT to get hints.\n"
	}
	words := []string{r.command.Root().Name()}
	for _, arg := range os.Args[1:] {
		words = append(words, columns.ShellWord(arg))
	}
	words[slices.Index(words, r.command.Name())] = "join"
	flagsEnd := slices.Index(append(words, "--"), "--")
	words = slices.Insert(words, flagsEnd, keys[0].Flags())
	return suggest.Table(keys) + "\nto join on the first:\n  " + printable.Line(strings.Join(words, " ")) + "\n"
}
