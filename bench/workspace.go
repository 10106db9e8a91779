package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const module = "github.com/tenon/tenon"

//go:embed python/*.py
var pythonFiles embed.FS

var peerPackages = []string{
	"python", "polars", "python-duckdb", "pyarrow", "numpy",
	"pandas", "geopandas", "pyogrio", "openpyxl", "python-calamine", "xlsxwriter",
	"sqlite>=3.40", // Left free, the solver can pick one that is too old for GDAL and hides libsqlite.
}

// A workspace has the programs and data that rows need, and gets each when first asked.
type workspace struct {
	settings
	scratch  string // this run's own folder on disk
	results  string // this run's own folder under -out
	versions string // of the peers
	entrants int    // numbers their output files

	tenonPath, duckDBPath, duckDB2Path func() (string, error)
}

func openWorkspace(ctx context.Context, s settings) (*workspace, error) {
	w := &workspace{settings: s}
	w.tenonPath = sync.OnceValues(func() (string, error) { return w.buildTenon(ctx) })
	// The command is installed apart, since its package and Python's can need different libraries.
	w.duckDBPath = sync.OnceValues(func() (string, error) { return w.install(ctx, s.duckdb, "duckdb", "duckdb-cli") })
	w.duckDB2Path = sync.OnceValues(func() (string, error) { return w.buildDuckDB2(ctx) })
	if err := w.open(ctx); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *workspace) open(ctx context.Context) (err error) {
	if w.work, err = filepath.Abs(w.work); err != nil {
		return err
	}
	if w.scratch, err = privateFolder(w.work); err != nil {
		return err
	}
	if w.results, err = privateFolder(w.out); err != nil {
		return err
	}
	if err = os.CopyFS(w.scratch, pythonFiles); err != nil {
		return err
	}
	if w.python, err = w.install(ctx, w.python, "python", peerPackages...); err != nil {
		return err
	}
	w.versions, err = outputOf(ctx, w.pythonCommand("versions.py")...)
	return err
}

func privateFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "tenon-bench-run-")
}

func (w *workspace) close() {
	if err := errors.Join(os.RemoveAll(w.scratch), os.RemoveAll(w.results)); err != nil {
		log.Print(err)
	}
}

// install returns the given path, or else that of a program from conda-forge.
func (w *workspace) install(ctx context.Context, given, program string, packages ...string) (string, error) {
	if given != "" {
		return given, nil
	}
	prefix := filepath.Join(w.work, "env-"+program)
	path := filepath.Join(prefix, "bin", program)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Printf("installing %v in %s", packages, prefix)
	create := []string{"micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if _, err := outputOf(ctx, append(create, packages...)...); err != nil {
		return "", errors.Join(fmt.Errorf("installing %s (or give its path with -%[1]s): %w", program, err), os.RemoveAll(prefix))
	}
	return path, nil
}

func (w *workspace) buildTenon(ctx context.Context) (string, error) {
	if w.tenon != "" {
		return w.tenon, nil
	}
	path := filepath.Join(w.scratch, "tenon")
	_, err := outputOf(ctx, "go", "build", "-o", path, module+"/cmd/tenon")
	return path, err
}

// buildDuckDB2 builds into the work folder, where a later run finds it up to date and need not link it.
func (w *workspace) buildDuckDB2(ctx context.Context) (string, error) {
	root, err := outputOf(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return "", err
	}
	path := filepath.Join(w.work, "duckdb2")
	_, err = outputOf(ctx, "go", "build", "-C", filepath.Join(root, "bench", "duckdb2"), "-buildvcs=false", "-trimpath", "-o", path)
	return path, err
}

func (w *workspace) pythonCommand(file string, args ...string) []string {
	return slices.Concat([]string{w.python, filepath.Join(w.scratch, "python", file)}, args)
}

// smallestN keeps a row in every table, however small the scale.
const smallestN = 200

// taskFor makes the row's data at a scale, unless an earlier run has.
func (w *workspace) taskFor(ctx context.Context, r row, scale float64) (task, error) {
	if !r.fixedSize {
		r.n = max(int(float64(r.n)*scale+0.5), smallestN)
	}
	t := task{row: r, spill: filepath.Join(w.scratch, "spill"), laps: 1}
	if r.inMemory {
		t.laps = w.runs
	}
	folder := filepath.Join(w.work, fmt.Sprintf("seed%d-n%d", w.seed, r.n))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return t, err
	}
	for i, file := range []string{r.workload.left + "." + r.route.left, r.workload.right + "." + r.route.right} {
		t.inputs[i] = filepath.Join(folder, file)
		if _, err := os.Stat(t.inputs[i]); err == nil {
			continue
		}
		generate := w.pythonCommand("generate.py", strconv.FormatUint(w.seed, 10), strconv.Itoa(r.n), t.inputs[i])
		if _, err := outputOf(ctx, generate...); err != nil {
			return t, fmt.Errorf("making %s: %w", file, err)
		}
	}
	return t, nil
}

// prepare makes the rows' data and prints how tenon is run on it.
func (w *workspace) prepare(ctx context.Context, rows []row) error {
	for _, r := range rows {
		t, err := w.taskFor(ctx, r, w.scale)
		if err != nil {
			return err
		}
		if w.checksScaling(r) {
			if _, err := w.taskFor(ctx, r, w.scale/10); err != nil {
				return err
			}
		}
		if r.inMemory {
			continue
		}
		t.output = "result." + t.out
		fmt.Printf("%s: tenon %s\n", r.name(), shellWords(t.tenonArgs()))
	}
	return nil
}

func shellWords(words []string) string {
	for i, word := range words {
		if strings.ContainsAny(word, " ()<>") {
			words[i] = "'" + word + "'"
		}
	}
	return strings.Join(words, " ")
}
