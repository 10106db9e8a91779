package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	shellWord   = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
)

// A page is one file of the manual.
type page struct{ path, text string }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func manual(t *testing.T) (pages []page) {
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if len(paths) == 0 {
		t.Fatal("found no manual:", err)
	}
	for _, path := range append(paths, filepath.Join(root, "README.md")) {
		pages = append(pages, page{path, read(t, path)})
	}
	return pages
}

func (p page) blocks(language string) (blocks []string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(p.text, -1) {
		if block[1] == language {
			blocks = append(blocks, block[2])
		}
	}
	return blocks
}

func runTenon(t *testing.T, dir string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), "tenon", args...) // TestMain has put it on the path
	command.Dir = dir
	output, err := command.CombinedOutput()
	return string(output), err
}

// TestManualCommands runs each console block beside a copy of the example files, and compares what it prints.
func TestManualCommands(t *testing.T) {
	for _, p := range manual(t) {
		for _, block := range p.blocks("console") {
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
				t.Fatal(err)
			}
			for _, step := range strings.Split(strings.ReplaceAll(block, "\\\n", ""), "$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				got, err := runLine(t, dir, line)
				if got != want || (err != nil) != strings.Contains(want, "tenon: ") {
					t.Errorf("%s: %s gives the error %v and\n%s\nwant\n%s", p.path, line, err, got, want)
				}
			}
		}
	}
}

func runLine(t *testing.T, dir, line string) (string, error) {
	words := shellWord.FindAllString(strings.Replace(line, "go run ./cmd/tenon", "tenon", 1), -1)
	for i, word := range words {
		if word[0] == '\'' || word[0] == '"' {
			words[i] = word[1 : len(word)-1]
		}
	}
	if words[0] == "cat" {
		return read(t, filepath.Join(dir, words[1])), nil
	}
	return runTenon(t, dir, words[1:]...)
}

// TestManualFlags asks the commands themselves, since their help leaves out the forms for one side.
func TestManualFlags(t *testing.T) {
	flag, checked := regexp.MustCompile(`--[a-z][a-z0-9-]*[a-z0-9]\b-?|--k\b`), map[string]bool{}
	for _, p := range manual(t) {
		for _, name := range flag.FindAllString(p.text, -1) {
			if checked[name] || strings.HasSuffix(name, "-") {
				continue
			}
			checked[name] = true
			if !slices.ContainsFunc([]string{"join", "append", "update", "subtract", "show", "--help"}, func(command string) bool {
				output, _ := runTenon(t, "", command, name) // it fails, for want of inputs if not of the flag
				return !strings.Contains(output, "unknown flag")
			}) {
				t.Errorf("%s: no command has the flag %s", p.path, name)
			}
		}
	}
}
