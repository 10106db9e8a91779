package main

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// needsMore matches the examples that wait for ever, or need a server.
var needsMore = regexp.MustCompile(`kafka[.:]|sc://|-follow`)

// TestManualHasNoOtherCommands keeps an example from escaping TestManualCommands.
func TestManualHasNoOtherCommands(t *testing.T) {
	command := regexp.MustCompile(`(?m)^\s*(\$ |.*\| )?tenon (join|append|update|cogroup|intersect|subtract|explain|show|schema) .*`)
	for _, p := range manual(t) {
		text := p.text
		for _, block := range p.blocks("console") {
			text = strings.Replace(text, block, "", 1)
		}
		for _, line := range command.FindAllString(strings.ReplaceAll(text, "\\\n", ""), -1) {
			if !needsMore.MatchString(line) {
				t.Errorf("%s: put this in a console block: %s", p.path, line)
			}
		}
	}
}

// TestManualCode checks that each Go block stands in an Example, and in one that is run if it can be.
func TestManualCode(t *testing.T) {
	examples := examplesInTests(t)
	for _, p := range manual(t) {
		for _, block := range p.blocks("go") {
			if !slices.ContainsFunc(examples, func(e example) bool {
				return strings.Contains(e.code, unindented(block)) && (e.isRun || needsMore.MatchString(block))
			}) {
				t.Errorf("%s: no Example with an output holds\n%s", p.path, block)
			}
		}
	}
}

type example struct {
	code  string
	isRun bool
}

func unindented(code string) string { return strings.Join(strings.Fields(code), " ") }

func examplesInTests(t *testing.T) (examples []example) {
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source := read(t, path)
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ParseComments)
		if err != nil {
			return err
		}
		for _, e := range doc.Examples(file) {
			code := source
			if body, ok := e.Code.(*ast.BlockStmt); ok {
				code = source[body.Pos()-file.FileStart : body.End()-file.FileStart]
			}
			examples = append(examples, example{unindented(code), e.Output != ""})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return examples
}

func TestManualLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, p := range manual(t) {
		for _, found := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(p.text, ""), -1) {
			target, anchor := p.path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.path, target, anchor)
			}
		}
	}
}

func anchors(text string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
