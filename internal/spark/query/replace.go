package query

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/sql"
)

// tidyingTime is how long it may take, after an interrupt, to drop what replace made.
const tidyingTime = 5 * time.Second

// replace puts a result in the place of an older folder, which a failed job leaves alone.
//
// Spark's overwrite deletes a folder before it runs the job. Only a partition of a table is
// written aside and swapped in when the job commits. So the folder is made the one
// partition of an external table, in a database that lives beside it for as long as the job runs.
func (s *Session) replace(w write, cells selection, sink connect.Sink) error {
	id := "tenon_" + strings.ToLower(rand.Text())
	folder, _ := path.Split(w.path)
	aside, database, partition := folder+"."+id, sql.Name(id), sql.Name(id+"_part")
	result := database + ".result"
	// An interrupt may come when the database has been made and the answer is still on its way.
	defer s.tidy("DROP TABLE IF EXISTS "+result, "DROP DATABASE IF EXISTS "+database)
	if _, err := s.ask(sql.F("CREATE DATABASE $1 LOCATION $2", database, sql.Text(aside))); err != nil {
		return fmt.Errorf("replacing %s safely takes the right to create a database, so write to a new folder instead: %w", w.path, err)
	}

	var options []sql.Expr
	for _, name := range slices.Sorted(maps.Keys(sink.Options)) {
		options = append(options, sql.Text(name)+" = "+sql.Text(sink.Options[name]))
	}
	query := sql.F("SELECT *, 0 AS $1 FROM ($2)", partition, cells.from(w.rows.rows))
	for _, statement := range []sql.Expr{
		"SET spark.sql.sources.partitionOverwriteMode = dynamic",
		sql.F("CREATE TABLE $1 USING $2 OPTIONS ($3) PARTITIONED BY ($4) LOCATION $5 AS $6 LIMIT 0",
			result, sql.Name(sink.Format), sql.List(options...), partition, sql.Text(aside+"/result"), sql.Expr(s.complete(query))),
		sql.F("ALTER TABLE $1 ADD PARTITION ($2 = 0) LOCATION $3", result, partition, sql.Text(w.path)),
	} {
		if err := s.attempt(func() error { _, err := s.cluster.Query(s.run.Context, string(statement)); return err }); err != nil {
			return err
		}
	}
	if _, err := s.ask(sql.F("INSERT OVERWRITE TABLE $1 $2", result, query)); err != nil {
		return err
	}
	// Writing no rows adds the _SUCCESS marker. If the result had none either, nothing was swapped in, and this takes its place.
	now, err := s.list("tenon_listing", literally(w.path))
	if err != nil {
		return err
	}
	if slices.Equal(now, w.older) {
		if rows, err := s.ask(sql.F("SELECT 1 FROM $1 LIMIT 1", w.rows.rows)); err != nil || len(rows) > 0 {
			return cmp.Or(err, fmt.Errorf("the cluster did not replace %s, which is as it was: write to a new folder instead", w.path))
		}
		sink.Mode = connect.Overwrite
	}
	return s.attempt(func() error {
		return s.cluster.Write(s.run.Context, string(sql.F("SELECT * EXCEPT ($1) FROM $2 LIMIT 0", partition, result)), sink)
	})
}

// tidy runs statements even after an interrupt, until one fails.
func (s *Session) tidy(statements ...sql.Expr) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.run.Context))
	defer cancel()
	defer context.AfterFunc(s.run.Context, func() { time.AfterFunc(tidyingTime, cancel) })()
	for _, statement := range statements {
		if _, err := s.cluster.Query(ctx, string(statement)); err != nil {
			return
		}
	}
}
