package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	helpWidth         = 100
	sectionAnnotation = "section"
)

// A section is a group of flags under one heading of the help.
type section struct {
	*pflag.FlagSet
	command *cobra.Command
	title   string
}

func newSection(command *cobra.Command, title string) section {
	command.Flags().SortFlags = false
	return section{command.Flags(), command, title}
}

// value adds a flag that calls set each time it is given, in the order of the command line.
// A word of usage in back quotes names the value.
func (s section) value(name, usage string, set func(string) error) *pflag.Flag {
	long, short, _ := strings.Cut(name, ",")
	s.FuncP(long, short, usage, set)
	return s.file(long)
}

// choice is value for a flag whose values the shell can complete.
func (s section) choice(name, usage string, choices []string, set func(string) error) {
	flag := s.value(name, usage, set)
	cobra.CheckErr(s.command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// toggle adds a flag without a value.
func (s section) toggle(name, usage string, set func()) *pflag.Flag {
	long, short, _ := strings.Cut(name, ",")
	s.BoolFuncP(long, short, usage, func(text string) error {
		if text == "true" {
			set()
		} else if text != "false" {
			return fmt.Errorf("--%s takes no value", long)
		}
		return nil
	})
	return s.file(long)
}

func (s section) file(name string) *pflag.Flag {
	flag := s.Lookup(name)
	flag.Annotations = map[string][]string{sectionAnnotation: {s.title}}
	return flag
}

// writeUsage lists flags by section, and ends with the examples, where a terminal leaves them in view.
func writeUsage(command *cobra.Command) error {
	var b strings.Builder
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "Usage:\n  %s COMMAND [flags]\n\nCommands:\n", command.CommandPath())
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&b, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	} else {
		fmt.Fprintf(&b, "Usage:\n  %s\n", command.UseLine())
	}
	var titles []string
	sections := map[string]*pflag.FlagSet{}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		title := append(flag.Annotations[sectionAnnotation], "Other flags")[0]
		if !slices.Contains(titles, title) {
			titles, sections[title] = append(titles, title), pflag.NewFlagSet(title, pflag.ContinueOnError)
			sections[title].SortFlags = false
		}
		sections[title].AddFlag(flag)
	})
	for _, title := range titles {
		fmt.Fprintf(&b, "\n%s:\n%s", title, sections[title].FlagUsagesWrapped(helpWidth))
	}
	if command.HasExample() {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", command.Example)
	}
	_, err := fmt.Fprint(command.OutOrStdout(), b.String())
	return err
}
