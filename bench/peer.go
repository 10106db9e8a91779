package main

import (
	"bufio"
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// A peer lists the modes in which one engine can do a task.
type peer func(task) []contender

// A contender is one engine in one mode.
type contender struct {
	engine, mode string
	// command gives the process to start, which writes its result to the task's output.
	command func(*workspace, task) ([]string, error)
	// selfTimed says that the process prints laps, so that its start-up is not counted.
	selfTimed bool
	saves     string // the result's extension, if not the route's
	job       goJob  // what the process runs, if it is this program
}

func (c contender) String() string {
	if c.mode == "" {
		return c.engine
	}
	return c.engine + " (" + c.mode + ")"
}

func modeOf(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// tenonCommand is the built command, with no flag but those that state the question.
var tenonCommand = contender{
	engine: "tenon",
	command: func(w *workspace, t task) ([]string, error) {
		path, err := w.tenonPath()
		return append([]string{path}, t.tenonArgs()...), err
	},
}

// A script is what python/peer.py and duckdb2 run. Only Timed is timed.
type script struct {
	Language string `json:"language"`
	Setup    string `json:"setup"`
	Timed    string `json:"timed"`
	Reset    string `json:"reset"` // drops the previous lap's result
	Save     string `json:"save"`  // writes a result that was held in memory
	Laps     int    `json:"laps"`
}

// An interpreter gives the command that runs a script, less the script.
type interpreter func(*workspace) ([]string, error)

func python(w *workspace) ([]string, error) { return w.pythonCommand("peer.py"), nil }

// scripted is a contender that an interpreter times.
func scripted(engine, mode string, in interpreter, write func(task) script) contender {
	return contender{engine: engine, mode: mode, selfTimed: true,
		command: func(w *workspace, t task) ([]string, error) {
			argv, err := in(w)
			if err != nil {
				return nil, err
			}
			s := write(t)
			s.Laps = t.laps
			encoded, err := json.Marshal(s)
			return append(argv, string(encoded)), err
		},
	}
}

// A reading is how much of a CSV file a peer converts from text.
type reading string

const (
	asStored    reading = "" // the format has its own types
	typed       reading = "typed"
	textPayload reading = "text but for compared columns"
	allText     reading = "all text"
)

// readings lists those that give the task's result, the likely fastest first.
func (t task) readings() []reading {
	if !strings.HasPrefix(t.route.left, "csv") {
		return []reading{asStored}
	}
	if t.out != "csv" {
		return []reading{typed}
	}
	var ways []reading
	if len(t.integers) > 0 {
		ways = append(ways, textPayload)
	}
	if t.equalityOnly {
		ways = append(ways, allText)
	}
	return append(ways, typed)
}

// comparedTypes spells "column: type" for the compared columns in a CSV file's header.
func (t task) comparedTypes(path string, quote func(string) string, integer, double string) string {
	var pairs []string
	for _, name := range csvHeader(path) {
		if slices.Contains(t.integers, name) {
			pairs = append(pairs, quote(name)+": "+integer)
		} else if slices.Contains(t.doubles, name) {
			pairs = append(pairs, quote(name)+": "+double)
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// csvHeader gives no names for a file it cannot read; the peer then says what is wrong with it.
func csvHeader(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Scan()
	return strings.Split(lines.Text(), ",")
}
