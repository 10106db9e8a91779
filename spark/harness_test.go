package spark_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tenon": func() { os.Exit(cli.Main()) }})
}

// cluster returns the address of a cluster that shares this machine's files.
func cluster(t *testing.T) string {
	t.Helper()
	address := os.Getenv("TENON_SPARK")
	if address == "" {
		t.Skip("needs a cluster: export TENON_SPARK=$(scripts/spark-cluster start)")
	}
	return address
}

// A folder holds the files of one test.
type folder string

func folderOf(t *testing.T, files map[string]string) folder {
	t.Helper()
	f := folder(t.TempDir())
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
		must(t, os.WriteFile(f.path(name), []byte(text), 0o600))
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var shellWord = regexp.MustCompile(`(?:'(?:[^']|'')*'|[^\s'])+`)

// words splits a command as a test script does, and gives each of the folder's files its whole path.
func (f folder) words(command string) []string {
	words := shellWord.FindAllString(command, -1)
	for i, word := range words {
		words[i] = regexp.MustCompile(`'(?:[^']|'')*'`).ReplaceAllStringFunc(word, func(quoted string) string {
			return strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'")
		})
		if i > 0 && (words[i-1] == "--then" || !strings.HasPrefix(words[i-1], "-") && !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "table:")) {
			words[i] = f.path(words[i])
		}
	}
	return words
}

// An ending is how a run of the command went.
type ending struct {
	status         int
	stdout, stderr string
}

func run(t *testing.T, args ...string) ending {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "tenon", args...) // TestMain has put it on the path
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		if _, ok := errors.AsType[*exec.ExitError](err); !ok {
			t.Fatal(err)
		}
	}
	return ending{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// A request is a command line without its outputs.
type request struct {
	command string
	// format is an extension, and is .csv if it is empty.
	format string
	// reports also compares the reports, and unmatched the unmatched rows.
	reports, unmatched bool
}

// agree runs a request on this machine and on the cluster, and fails unless both end alike. It returns how the latter did.
func (f folder) agree(t *testing.T, r request) ending {
	t.Helper()
	out := folder(t.TempDir())
	outputs := func(engine string) (paths, flags []string) {
		for i, flag := range []string{"-o", "--unmatched-left", "--unmatched-right"} {
			if i == 0 || r.unmatched {
				paths = append(paths, out.path(fmt.Sprint(engine, i, cmp.Or(r.format, ".csv"))))
				flags = append(flags, flag, paths[i])
			}
		}
		if r.reports {
			flags = append(flags, "--report", out.path(engine+".json"))
		}
		return paths, append(flags, "-q")
	}
	localPaths, localFlags := outputs("local")
	sparkPaths, sparkFlags := outputs("spark")
	local := run(t, append(f.words(r.command), localFlags...)...)
	remote := run(t, slices.Concat(f.words(r.command), sparkFlags, []string{"--spark", cluster(t)})...)
	if local.status != remote.status {
		t.Errorf("tenon %s\nends with status %d here: %s\nand %d on Spark: %s", r.command, local.status, local.stderr, remote.status, remote.stderr)
	}
	if local.status != 0 || remote.status != 0 {
		return remote
	}
	for i := range localPaths {
		if want, got := contents(t, localPaths[i]), contents(t, sparkPaths[i]); !slices.Equal(got, want) {
			t.Errorf("tenon %s\n%s differs\nonly here:\n  %s\nonly on Spark:\n  %s", r.command, filepath.Base(sparkPaths[i]), lacking(want, got), lacking(got, want))
		}
	}
	if r.reports {
		here, there := out.report(t, "local.json"), out.report(t, "spark.json")
		if strings.Contains(r.command, "--window") {
			here.Hints = nil // the cluster does not look for them
		}
		if want, got := counts(here, here), counts(there, here); got != want {
			t.Errorf("tenon %s\nreports here\n%s\nand on Spark\n%s", r.command, want, got)
		}
	}
	return remote
}

// lacking returns the first few lines of these that those have less often.
func lacking(these, those []string) string {
	rest := slices.Clone(these)
	for _, line := range those {
		if at := slices.Index(rest, line); at >= 0 {
			rest = slices.Delete(rest, at, at+1)
		}
	}
	return strings.Join(rest[:min(len(rest), 6)], "\n  ")
}

// contents returns the columns of a file or a folder of parts, and then its rows in sorted order.
func contents(t *testing.T, path string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(path, "part-*"))
	if must(t, err); files == nil {
		files = []string{path}
	}
	var header string
	var rows []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		switch filepath.Ext(path) {
		case ".csv":
			// The standard reader would drop a carriage return from a cell.
			records, err := csv.NewReader(strings.NewReader(strings.ReplaceAll(string(text), "\r", "<CR>"))).ReadAll()
			must(t, err)
			for i, record := range records {
				if line := fmt.Sprintf("%q", record); i == 0 {
					header = line
				} else {
					rows = append(rows, line)
				}
			}
			continue
		case ".parquet":
			header, text = parquetAsJSON(t, file)
		}
		rows = slices.AppendSeq(rows, strings.Lines(jsonString.ReplaceAllStringFunc(string(text), respelled)))
	}
	slices.Sort(rows)
	return append([]string{header}, rows...)
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// respelled overlooks which characters of a JSON string are escaped.
func respelled(quoted string) string {
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil {
		return quoted
	}
	return strconv.Quote(text)
}

func parquetAsJSON(t *testing.T, file string) (columns string, lines []byte) {
	t.Helper()
	var schema, rows bytes.Buffer
	must(t, tenon.Open(file).PrintSchema(t.Context(), &schema))
	_, err := tenon.Open(file).Write(t.Context(), &rows, tenon.OutputFormat("jsonl"))
	must(t, err)
	// Spark decides for itself which columns may have missing values.
	return regexp.MustCompile(` \((nullable|containsNull) = \w+\)`).ReplaceAllString(schema.String(), ""), rows.Bytes()
}

func (f folder) report(t *testing.T, name string) *tenon.Report {
	t.Helper()
	text, err := os.ReadFile(f.path(name))
	must(t, err)
	var r tenon.Report
	must(t, json.Unmarshal(text, &r))
	return &r
}

// counts returns a report's numbers and hints. Where the local engine stopped at first matches, the right side's are taken from its report.
func counts(r, local *tenon.Report) string {
	var b strings.Builder
	for i, step := range r.Steps() {
		if own := local.Steps()[i]; own.Right.AtLeast || stopsEarly(own) {
			step.Right, step.Relationship = own.Right, own.Relationship
		}
		fmt.Fprintf(&b, "%s %d %s\n%+v\n%+v\n", step.Operation, step.Rows, step.Relationship, step.Left, step.Right)
		for _, hint := range step.Hints {
			fmt.Fprintln(&b, hint.Kind, hint.Rows, hint.Flag)
		}
	}
	return b.String()
}

// stopsEarly recognises a semi or anti join on a condition.
func stopsEarly(r tenon.Report) bool {
	onCondition := slices.ContainsFunc(r.Method, func(step string) bool {
		return strings.Contains(step, "candidates") || strings.Contains(step, "ry each left row")
	})
	return onCondition && slices.Contains([]string{"semi join", "anti join", "subtract"}, r.Operation)
}
