package query

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format/parts"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// A write is a table on its way to a folder.
type write struct {
	rows *relation
	destination
	// older lists the files that it replaces.
	older []string
}

// planWrites checks each folder that the job will write, and puts them in a safe order.
func (s *Session) planWrites(result *relation, job remote.Job) ([]write, error) {
	var writes []write
	for _, st := range s.steps {
		for _, which := range table.Sides {
			if folder := st.Unmatched[which]; folder != "" && job.Action != remote.Explain {
				to, err := s.destination(folder, "")
				if err != nil {
					return nil, err
				}
				writes = append(writes, write{rows: st.sides[which].unmatchedRows(), destination: to})
			}
		}
	}
	if job.Action == remote.Write {
		writes = append(writes, write{rows: result, destination: s.result})
	}
	for i := range writes {
		w := &writes[i]
		if at := slices.IndexFunc(writes[:i], func(other write) bool { return overlap(w.path, other.path) }); at >= 0 {
			return nil, fault.Request("%s and %s are named for two outputs, and one would replace the other", writes[at].path, w.path)
		}
		var err error
		if w.older, err = s.replaceable(w.path); err != nil {
			return nil, err
		}
	}
	return s.ordered(writes)
}

// overlap reports that two folders are the same, or that one holds the other.
func overlap(a, b string) bool {
	plain := func(folder string) string { return strings.TrimPrefix(path.Clean(folder), "file:") + "/" }
	return strings.HasPrefix(plain(a), plain(b)) || strings.HasPrefix(plain(b), plain(a))
}

// replaceable returns the files in an output's folder, if the output may take their place. It starts no job.
func (s *Session) replaceable(folder string) ([]string, error) {
	older, err := s.list("tenon_listing", literally(folder))
	if err != nil || len(older) == 0 {
		return nil, err
	}
	if !s.Output.Overwrite {
		return nil, fault.Request("%s is there already and is not empty: write to a new folder, or add --overwrite to replace one of part files", folder)
	}
	fileSystem := regexp.MustCompile(`^[\w+.-]+:(?://[^/]*)?`)
	whole := path.Clean(fileSystem.ReplaceAllString(folder, ""))
	if !path.IsAbs(whole) {
		return nil, sql.Refusal("--overwrite needs the whole path of %s", folder)
	}
	for _, uri := range older {
		if parent, name := path.Split(parts.Unescape(uri)); !strings.HasSuffix(parent, whole+"/") || !strings.HasPrefix(name, "part-") {
			return nil, fault.Request("--overwrite replaces only a folder of part files, and replacing %s would delete %s: write to a new folder", folder, parts.Unescape(uri))
		}
	}
	if logged, err := s.hasTableLog(literally(folder)); err != nil || !logged {
		return older, err
	}
	return nil, fault.Request("%s is a Delta Lake or Hudi table, which --overwrite would delete with its history: write to a new folder", folder)
}

// ordered puts new folders first, beginning with the result, which is the likeliest to fail.
// Last comes any folder that is an input, since every other write reads it.
func (s *Session) ordered(writes []write) ([]write, error) {
	var fresh, replacing, inputs []write
	for _, w := range writes {
		switch {
		case len(w.older) == 0:
			fresh = slices.Insert(fresh, 0, w)
		case slices.ContainsFunc(w.older, func(uri string) bool { return s.read[uri] }):
			inputs = append(inputs, w)
		default:
			replacing = append(replacing, w)
		}
	}
	if len(inputs) > 1 {
		return nil, sql.Refusal("%s and %s are both inputs, and only one input can be replaced: write the other to a new folder", inputs[0].path, inputs[1].path)
	}
	return slices.Concat(fresh, replacing, inputs), nil
}

// writeAll replaces no folder until it knows that the rows of the later ones can be computed.
func (s *Session) writeAll(writes []write) error {
	if first := slices.IndexFunc(writes, func(w write) bool { return len(w.older) > 0 }); first >= 0 {
		for _, w := range writes[first+1:] {
			if err := s.rehearse(w); err != nil {
				return err
			}
		}
	}
	for _, w := range writes {
		if err := s.write(w); err != nil {
			return err
		}
	}
	return nil
}
