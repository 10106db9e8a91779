package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

// A reading is the input flags that were given for some inputs.
type reading struct {
	options []tenon.ReadOption
	types   []*declaration
	// follow waits at the end of a file, and timed says that the input is the right one of a step with a window.
	follow, timed bool
}

// A declaration is one --type. It applies to those of its inputs that have the column.
type declaration struct {
	column, name string
	used         bool
	unopened     int // inputs that may still have a use for it
}

// An input is a file with the flags that apply to it alone.
type input struct {
	path string
	reading
}

func (from reading) applyTo(inputs []*input) {
	for _, in := range inputs {
		in.options, in.types = append(in.options, from.options...), append(in.types, from.types...)
		in.follow, in.timed = in.follow || from.follow, in.timed || from.timed
	}
}

// addInputFlags adds each input flag and, for a command with two sides, its hidden --left- and --right- forms.
func (r *request) addInputFlags(sided bool) {
	title := "Reading"
	if sided {
		title = "Reading (each applies to every input, and has --left- and --right- forms for one)"
	}
	s := newSection(r.command, title)
	r.addReadingFlags(s, "", func() *reading { return &r.reading })
	if sided {
		for _, side := range table.Sides {
			r.addReadingFlags(s, side.String()+"-", func() *reading { return &r.step().reading[side] })
		}
	}
}

func (r *request) addReadingFlags(s section, prefix string, target func() *reading) {
	add := func(option tenon.ReadOption) { target().options = append(target().options, option) }
	value := func(name, usage string, set func(string) error) {
		s.value(prefix+name, usage, set).Hidden = prefix != ""
	}
	text := func(name, usage string, option func(string) tenon.ReadOption) {
		value(name, usage, func(text string) error {
			add(option(text))
			return nil
		})
	}
	toggle := func(name, usage string, option tenon.ReadOption) {
		s.toggle(prefix+name, usage, func() { add(option) }).Hidden = prefix != ""
	}
	text("from", "read as `FORMAT`, whatever the extension", tenon.InputFormat)
	value("type", "read a column as a type, to compare it and to store it in a typed format: `COLUMN=TYPE`, such as amount=number or right.day=date:%d/%m/%Y. "+
		"Types: text integer number double boolean date timestamp duration epoch_s epoch_ms",
		func(text string) error { return r.declare(text, target()) })
	text("null", "read `TEXT`, such as NA, as a missing value; repeatable", func(text string) tenon.ReadOption { return tenon.Nulls(text) })
	value("delimiter", "cells are separated by `CHAR`, or tab (default: found from the file)", delimiter(func(d rune) { add(tenon.Delimiter(d)) }))
	text("encoding", "text is in encoding `NAME`, such as windows-1252 (default: UTF-8, or as a byte order mark says)", tenon.Encoding)
	value("skip", "skip `N` lines above the header (default: title lines are found)", number(func(n int) { add(tenon.Skip(n)) }))
	toggle("no-header", "the first row is data; columns are column1, column2, ...", tenon.NoHeader())
	text("names", "as --no-header, with the columns called `A,B`", func(text string) tenon.ReadOption { return tenon.NoHeader(columns.Names(text)...) })
	text("sheet", "read the sheet `NAME` of a workbook (default: the first)", tenon.Sheet)
	text("layer", "read the layer `NAME` of a GeoPackage", tenon.Layer)
	text("crs", "geometry is in the coordinate system `CRS`, such as EPSG:4326; coordinates are never converted", tenon.CRS)
	toggle("no-quotes", "quotes are ordinary characters", tenon.NoQuotes())
}

func delimiter(set func(rune)) func(string) error {
	return func(text string) error {
		if text == `\t` || strings.EqualFold(text, "tab") {
			text = "\t"
		}
		if utf8.RuneCountInString(text) != 1 {
			return fault.Request("it takes one character, or the word tab")
		}
		set([]rune(text)[0])
		return nil
	}
}

func (r *request) declare(text string, target *reading) error {
	at := strings.LastIndexByte(text, '=')
	if at <= 0 {
		return fault.Request("it takes COLUMN=TYPE, such as amount=number")
	}
	d := &declaration{column: text[:at], name: text[at+1:]}
	if r.command.Flags().Lookup("left-type") != nil {
		for _, side := range table.Sides {
			if qualifier, rest, ok := strings.Cut(d.column, "."); ok && (qualifier == side.String() || qualifier == side.String()[:1]) {
				d.column, target = rest, &r.step().reading[side]
			}
		}
	}
	target.types = append(target.types, d)
	return nil
}

func (r *request) open(inputs []*input) (tables []*tenon.Table) {
	r.reading.applyTo(inputs)
	r.output.streaming.notice(inputs, r.output.path)
	for i, in := range inputs {
		for _, d := range in.types {
			d.unopened++
		}
		// Flags for one input come last, and so win.
		own := len(in.options) - len(r.reading.options)
		options := slices.Concat(in.options[own:], in.options[:own], []tenon.ReadOption{tenon.TypesFrom(in.chooseTypes)})
		if stream := r.output.streaming.open(in, i == 0, options); stream != nil {
			tables = append(tables, stream)
		} else if in.path == "-" {
			tables = append(tables, tenon.Read("standard input", os.Stdin, options...))
		} else {
			tables = append(tables, tenon.Open(in.path, options...))
		}
	}
	return tables
}

func (in *input) chooseTypes(names []string) ([]string, error) {
	scope := columns.Scope{Table: in.path}
	for _, name := range names {
		scope.Fields = append(scope.Fields, table.TextField(name, table.Untyped))
	}
	types := make([]string, len(names))
	for _, d := range in.types {
		index, err := scope.FindStored(columns.Typed(d.column))
		if d.unopened--; err == nil {
			d.used, types[index] = true, cmp.Or(types[index], d.name)
		} else if !errors.Is(err, tenon.ErrColumnDoesNotExist) || d.unopened == 0 && !d.used {
			return nil, fmt.Errorf("--type %s=%s: %w", d.column, d.name, err)
		}
	}
	return types, nil
}
