package spark_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// usualScripts are run unless TENON_SPARK_SCRIPTS has a glob for others.
var usualScripts = []string{
	"append-columns", "append-sets-and-groups", "files-as-saved", "join-both-prefixes", "join-keeps-values", "join-select-and-prefix",
	"join-show-schema", "report-and-guards", "where-asof-and-nearest", "where-less-than", "window-fixed",
}

var (
	scriptCommand = regexp.MustCompile(`(?m)^(?:! exec|exec|status \d) tenon ((?:join|append|update|cogroup|intersect|subtract|show|schema) .*)$`)
	outputFlag    = regexp.MustCompile(` (?:-o|--to|--report|--unmatched-left|--unmatched-right) \S+`)
	// onlyLocal finds what the cluster refuses.
	onlyLocal = regexp.MustCompile(`--stream|--encoding| - |\.(?:geojson|arrow|xlsx|gpkg|shp)\b`)
)

// TestScripts gives the cluster each request of the command's own test scripts.
func TestScripts(t *testing.T) {
	cluster(t)
	const home = "../cmd/tenon/testdata/"
	var paths []string
	for _, name := range usualScripts {
		paths = append(paths, home+name+".txtar")
	}
	if glob := os.Getenv("TENON_SPARK_SCRIPTS"); glob != "" {
		paths, _ = filepath.Glob(home + glob + ".txtar")
	}
	for _, path := range paths {
		script, err := txtar.ParseFile(path)
		must(t, err)
		files := map[string]string{}
		for _, file := range script.Files {
			files[file.Name] = string(file.Data)
		}
		for i, found := range scriptCommand.FindAllStringSubmatch(string(script.Comment), -1) {
			if command := outputFlag.ReplaceAllString(found[1], ""); !onlyLocal.MatchString(command) {
				t.Run(fmt.Sprint(strings.TrimSuffix(filepath.Base(path), ".txtar"), i), func(t *testing.T) {
					t.Parallel()
					folderOf(t, files).agreeOn(t, command, strings.Contains(found[1], "--unmatched"))
				})
			}
		}
	}
}

func (f folder) agreeOn(t *testing.T, command string, accounts bool) {
	t.Helper()
	words := f.words(command)
	if !slices.Contains([]string{"show", "schema"}, words[0]) {
		f.agree(t, request{command: command, reports: accounts, unmatched: accounts})
		return
	}
	local, remote := run(t, words...), run(t, append(words, "--spark", cluster(t))...)
	if local.status != remote.status || local.stdout != remote.stdout {
		t.Errorf("tenon %s prints\n%s%s\nand on Spark\n%s%s", command, local.stdout, local.stderr, remote.stdout, remote.stderr)
	}
}
