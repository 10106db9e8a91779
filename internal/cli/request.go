package cli

import (
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/printable"
	"github.com/tenon/tenon/internal/table"
)

// A request is a command line, gathered flag by flag.
type request struct {
	command *cobra.Command
	// reading applies to every input.
	reading reading
	steps   []*step
	run     []tenon.RunOption
	output  output
	// spark is the address of a cluster, if one was given.
	spark *string
}

// A step is the flags between one --then and the next.
type step struct {
	// then is the file that --then named, and argsBefore the number of arguments in front of it.
	then       string
	argsBefore int
	reading    [2]reading
	join       []tenon.JoinOption
}

func newRequest(command *cobra.Command) *request {
	return &request{command: command, steps: []*step{{}}, run: []tenon.RunOption{tenon.Using(optionalFormats()...), tenon.Notices(notice)}}
}

func notice(message string) { fmt.Fprintln(os.Stderr, "notice:", printable.Line(message)) }

func (r *request) step() *step { return r.steps[len(r.steps)-1] }

// joinValue returns a flag's setter that adds an option to the current step.
func (r *request) joinValue(option func(string) tenon.JoinOption) func(string) error {
	return func(text string) error {
		r.addJoin(option(text))
		return nil
	}
}

func (r *request) joinToggle(option tenon.JoinOption) func() { return func() { r.addJoin(option) } }
func (r *request) addJoin(option tenon.JoinOption)           { r.step().join = append(r.step().join, option) }

func (r *request) runValue(option func(string) tenon.RunOption) func(string) error {
	return func(text string) error {
		r.run = append(r.run, option(text))
		return nil
	}
}

// number returns a flag's setter for a whole number that is not negative.
func number(set func(int)) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return fault.Request("it takes a whole number")
		}
		set(n)
		return nil
	}
}

// An operation combines two tables.
type operation func(left, right *tenon.Table, options ...tenon.JoinOption) *tenon.Table

// chain opens the inputs and applies combine to each in turn, with the flags of its step.
func (r *request) chain(args []string, combine operation) (*tenon.Table, error) {
	inputs := []*input{{path: args[0]}}
	steps := []*step{nil}
	for i, s := range r.steps {
		paths := args[max(1, s.argsBefore):]
		if i+1 < len(r.steps) {
			paths = args[max(1, s.argsBefore):max(1, r.steps[i+1].argsBefore)]
		}
		if i > 0 {
			paths = append([]string{s.then}, paths...)
		}
		if len(paths) == 0 {
			return nil, fault.Request("name a left and a right input before --then")
		}
		lefts := inputs
		for _, path := range paths {
			inputs, steps = append(inputs, &input{path: path}), append(steps, s)
		}
		s.reading[table.Left].applyTo(lefts)
		s.reading[table.Right].applyTo(inputs[len(lefts):])
	}
	tables := r.open(inputs)
	result := tables[0]
	for i := 1; i < len(tables); i++ {
		result = combine(result, tables[i], steps[i].join...)
	}
	return result, nil
}

func (r *request) openOne(path string) *tenon.Table { return r.open([]*input{{path: path}})[0] }

func (r *request) addResourceFlags() {
	s := newSection(r.command, "Resources")
	r.addSparkFlag(s)
	s.value("memory", "use at most `SIZE`, such as 512MB or 2GiB, and temporary files beyond that (default: 3/4 of what is free)", func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes > math.MaxInt64 {
			return fault.Request("it takes a size, such as 512MB")
		}
		limitHeap(int64(bytes))
		r.run = append(r.run, tenon.Memory(int64(bytes)))
		return nil
	})
	s.value("threads", "work on `N` threads (default: one for each processor)", number(func(n int) { r.run = append(r.run, tenon.Threads(n)) }))
	s.value("temp-dir", "put temporary files in `DIR` (default: "+os.TempDir()+")", r.runValue(tenon.TempDir))
}
