package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n\\$ (?:tenon|go run ./cmd/tenon) ([^\n]*examples/[^\n]*)\n(.*?)```")
	shellWord    = regexp.MustCompile(`'[^']*'|\S+`)
)

// TestManual runs each command in the manual that reads the example files, and compares what it prints.
func TestManual(t *testing.T) {
	const root = "../.."
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
			args := shellWord.FindAllString(block[1], -1)
			for i := range args {
				args[i] = strings.Trim(args[i], "'")
			}
			command := exec.CommandContext(t.Context(), "tenon", args...) // TestMain has put it on the path
			command.Dir = root
			if got, err := command.CombinedOutput(); err != nil || string(got) != block[2] {
				t.Errorf("%s: tenon %s gives the error %v and\n%s\nwant\n%s", page, block[1], err, got, block[2])
			}
			ran++
		}
	}
	if ran == 0 {
		t.Error("the manual has no example to run")
	}
}
