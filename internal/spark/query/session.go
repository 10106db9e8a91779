// Package query turns plans into Spark SQL, and runs them.
//
//  1. An input is a view, and a chain of named queries that read it by tenon's rules (input.go, csv.go, json.go).
//     Text is read line by line and split in SQL, since Spark's own parsers change values.
//  2. Each side of a step gains its keys, its part of the condition, and its windows (side.go, windows.go).
//  3. The sides are paired (pairs.go) or grouped (groups.go), and the plan's origins become the columns (result.go).
//  4. The guards (guard.go) and the report (account.go, findings.go) are queries of their own over the same sides.
//  5. Only then is the result written (output.go, replace.go).
//
// Every row has a place, which is the same each time it is computed. It orders
// the rows as the local engine does, tells equal rows apart, and names them in messages.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// A Cluster is a Spark session, as a connect.Client has one.
type Cluster interface {
	Configure(ctx context.Context, settings map[string]string) error
	Query(ctx context.Context, statement string) (connect.Result, error)
	Files(ctx context.Context, query string) ([]string, error)
	Write(ctx context.Context, query string, to connect.Sink) error
	Close(ctx context.Context)
}

// Options say how a session works.
type Options struct {
	// NoReport skips the jobs that only the report needs.
	NoReport bool
	// SplitBytes, if set, replaces splitBytes, so that tests can cut small files.
	SplitBytes int
}

// splitBytes is how much of a file one task reads.
const splitBytes = 64 << 20

// A Session is a remote.Session on Spark.
type Session struct {
	remote.Settings
	Options
	run     *flow.Run
	cluster Cluster
	script

	// preamble has the statements that the queries depend on.
	preamble []sql.Expr
	// unsent has the settings until the first request, so that what can be refused at once needs no cluster.
	unsent map[string]string
	// result is where Output goes.
	result destination
	// read has the URIs of the inputs' files.
	read   map[string]bool
	inputs int
	texts  []*csvInput
	steps  []*step
}

// Start does not yet turn to the cluster.
func Start(run *flow.Run, cluster Cluster, settings remote.Settings, options Options) (remote.Session, error) {
	s := &Session{Settings: settings, Options: options, run: run, cluster: cluster, read: map[string]bool{}}
	return s, s.start()
}

func (s *Session) start() (err error) {
	if s.result, err = s.destination(s.Output.Path, s.Output.Format); err != nil {
		return err
	}
	if s.Zone != nil {
		if _, err := time.LoadLocation(s.Zone.String()); err != nil || s.Zone.String() == "Local" || s.Zone.String() == "" {
			return sql.Refusal("the cluster does not know the time zone %q: name one such as Europe/Oslo", s.Zone)
		}
	}
	settings := sql.Settings()
	maps.Copy(settings, s.splitting())
	maps.Copy(settings, map[string]string{
		"spark.sql.files.maxPartitionNum":             "2147483647",
		"spark.sql.files.ignoreCorruptFiles":          "false",
		"spark.sql.files.ignoreMissingFiles":          "false",
		"spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
		"spark.sql.parquet.outputTimestampType":       "TIMESTAMP_MICROS",
	})
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		s.preamble = append(s.preamble, sql.Expr("SET "+name+" = "+settings[name]))
	}
	s.unsent = settings
	return nil
}

// splitting gives each stretch of a file a task of its own, so that a task's row numbers are its file's.
// That follows from a file costing as much to open as a task may read.
func (s *Session) splitting() map[string]string {
	return splitAt(cmp.Or(int64(s.SplitBytes), splitBytes))
}

func splitAt(bytes int64) map[string]string {
	size := strconv.FormatInt(bytes, 10)
	return map[string]string{"spark.sql.files.maxPartitionBytes": size, "spark.sql.files.openCostInBytes": size}
}

// fromTheTop runs a job with no file split. A LIMIT then takes the first rows of a file, and not those of whichever task is quickest.
func (s *Session) fromTheTop(job func() error) error {
	if err := s.cluster.Configure(s.run.Context, splitAt(1<<42)); err != nil {
		return err
	}
	if err := job(); err != nil {
		return err
	}
	return s.cluster.Configure(s.run.Context, s.splitting())
}

// Close ends the session.
func (s *Session) Close(ctx context.Context) { s.cluster.Close(ctx) }

// ask runs a query over the named ones.
func (s *Session) ask(query sql.Expr) (rows [][]string, err error) {
	err = s.attempt(func() error {
		result, err := s.cluster.Query(s.run.Context, s.complete(query))
		rows = result.Rows
		return err
	})
	return rows, err
}

// askOne is ask for an aggregate.
func (s *Session) askOne(query sql.Expr) (row, error) {
	rows, err := s.ask(query)
	if err == nil && len(rows) != 1 {
		err = fmt.Errorf("an aggregate came back from Spark with %d rows", len(rows))
	}
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

type row []string

// number takes a missing value, such as the sum of no rows, for 0.
func (r row) number(i int) int64 {
	n, _ := strconv.ParseInt(r[i], 10, 64)
	return n
}

// attempt runs a job. If a line of CSV is not a whole row, it runs it again with that file read the slower way.
func (s *Session) attempt(job func() error) error {
	if s.unsent != nil {
		if err := s.cluster.Configure(s.run.Context, s.unsent); err != nil {
			return err
		}
		s.unsent = nil
	}
	for {
		err := job()
		failed, ok := errors.AsType[*connect.ServerError](err)
		if !ok {
			return err
		}
		kind, message := sql.Raised(failed.Message)
		if at := slices.IndexFunc(s.texts, func(in *csvInput) bool { return in.brokenRow() == kind }); at >= 0 {
			if err := s.texts[at].allowLineBreaks(); err != nil {
				return err
			}
			continue
		}
		switch kind {
		case sql.Unfit:
			return fault.Request("%s", message)
		case sql.Malformed:
			return errors.New(message)
		}
		// What follows is the query, its plan or a stack.
		for _, tail := range []string{" SQLSTATE: ", "\n== SQL", "\n\tat "} {
			failed.Message, _, _ = strings.Cut(failed.Message, tail)
		}
		return err
	}
}

// Run checks every step, and does the job only if all hold.
func (s *Session) Run(source table.Source, job remote.Job) (outcome remote.Outcome, err error) {
	result, err := relationOf(source)
	if err != nil {
		return outcome, err
	}
	if job.Action == remote.Preview && job.Rows > maxPreview {
		return outcome, sql.Refusal("at most %d rows come back to be shown: have the cluster write more with -o", maxPreview)
	}
	writes, err := s.planWrites(result, job)
	if err != nil {
		return outcome, err
	}
	if outcome.Report, err = s.account(result, job); err != nil {
		return outcome, err
	}
	if err := s.writeAll(writes); err != nil {
		return outcome, err
	}
	switch job.Action {
	case remote.Preview:
		preview := func() (err error) {
			outcome.Head, err = s.preview(result, job.Rows, "NULL")
			return err
		}
		if len(s.steps) == 0 {
			err = s.fromTheTop(preview)
		} else {
			err = preview()
		}
	case remote.Explain:
		outcome.Program = string(sql.Join(s.preamble, ";\n")) + ";\n" + s.complete(result.selectValues()) + ";\n"
	case remote.Write:
	}
	return outcome, err
}

func (s *Session) account(result *relation, job remote.Job) (*report.Report, error) {
	if len(s.steps) == 0 {
		return &report.Report{Warnings: result.Notes().Warnings}, nil
	}
	var reports []report.Report
	for _, st := range s.steps {
		r, err := st.account(!s.NoReport || job.NeedsReport, job.Detailed)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	last := reports[len(reports)-1]
	last.Earlier = reports[:len(reports)-1]
	return &last, nil
}
