package query

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/format/parts"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/sql"
)

// escaped keeps Hadoop from taking the given characters of a path for a glob.
func escaped(name, special string) string {
	var b strings.Builder
	for _, r := range name {
		if strings.ContainsRune(special, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func literally(name string) string { return escaped(name, `\{}[]*?`) }

// viewOf returns the statement for a view of files. Folders such as year=2024 are left for tenon to make columns of.
func viewOf(name, format sql.Expr, glob string, options ...sql.Expr) sql.Expr {
	options = append([]sql.Expr{"path " + sql.Text(glob), "recursiveFileLookup 'true'"}, options...)
	return sql.F("CREATE OR REPLACE TEMPORARY VIEW $1 USING $2 OPTIONS ($3)", name, format, sql.List(options...))
}

// declare runs a statement that later queries depend on.
func (s *Session) declare(statement sql.Expr) error {
	_, err := s.ask(statement)
	s.preamble = append(s.preamble, statement)
	return err
}

// list makes a view of the lines of the files that a glob matches, and returns the files' URIs in order. It starts no job.
func (s *Session) list(view sql.Expr, glob string) ([]string, error) {
	_, err := s.ask(viewOf(view, "text", glob))
	if failed, ok := errors.AsType[*connect.ServerError](err); ok && strings.Contains(failed.Message, "PATH_NOT_FOUND") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	files, err := s.cluster.Files(s.run.Context, string("SELECT * FROM "+view))
	slices.Sort(files)
	return files, err
}

// A fileSet is the files of an input.
type fileSet struct {
	name, glob string
	uris       []string
	// isOne says that name is that of a file.
	isOne bool
}

// find takes a path for a glob only if nothing has that very name.
func (s *Session) find(view sql.Expr, name string) (f fileSet, err error) {
	f = fileSet{name: name, glob: literally(name)}
	if f.uris, err = s.list(view, f.glob); err != nil {
		return f, err
	}
	isGlob := len(f.uris) == 0 && strings.ContainsAny(name, "*?[")
	if isGlob {
		if strings.Contains(name, "**") {
			return f, sql.Refusal("its globs have no **: name the folder, or write a * for each level of %s", name)
		}
		f.glob = escaped(name, "{}")
		if f.uris, err = s.list(view, f.glob); err != nil {
			return f, err
		}
	}
	if len(f.uris) == 0 {
		return f, fmt.Errorf("%s: the cluster finds no file there", name)
	}
	if f.isOne = !isGlob && len(f.uris) == 1 && path.Base(parts.Unescape(f.uris[0])) == path.Base(name); f.isOne || isGlob {
		return f, nil
	}
	return f, s.checkFolder(f)
}

// extension leaves out that of a compression, and a number.
func extension(uri string) string {
	plain, _ := compress.Split(uri)
	if e := strings.ToLower(path.Ext(plain)); strings.Trim(e, ".0123456789") != "" && !catalog.IsVague(e) {
		return e
	}
	return ""
}

func (s *Session) checkFolder(f fileSet) error {
	if at := slices.IndexFunc(f.uris, func(uri string) bool { return extension(uri) != extension(f.uris[0]) }); at >= 0 {
		return fmt.Errorf("%s holds files of different kinds, such as %s and %s: choose some with a glob", f.name, parts.Unescape(f.uris[0]), parts.Unescape(f.uris[at]))
	}
	logged, err := s.hasTableLog(f.glob)
	if logged {
		return sql.Refusal("%s is a Delta Lake or Hudi table, of whose files only some count: name it as table:NAME", f.name)
	}
	return err
}

// hasTableLog recognises the folder of a Delta Lake or Hudi table.
func (s *Session) hasTableLog(glob string) (bool, error) {
	logs, err := s.list("tenon_listing", glob+"/{_delta_log,.hoodie}/*")
	return len(logs) > 0, err
}

// position selects where a row is: its file, the offset of the stretch that its task reads, and its number there.
func (f fileSet) position() selection {
	var s selection
	if f.isOne {
		s.add("file", sql.Text(f.name))
	} else {
		s.add("file", "input_file_name()")
	}
	s.add("block", "input_file_block_start()")
	s.add("n", "monotonically_increasing_id() & 8589934591") // the bits above these number the task
	return s
}

// place makes a relation's place of a position. As locally, part-2 comes before part-10.
func (f fileSet) place() sql.Expr {
	if f.isOne {
		return "struct(struct(block) AS part, n)"
	}
	const width = 20
	digits := regexp.MustCompile(`\d+`)
	padded := make([]string, len(f.uris))
	for i, uri := range f.uris {
		padded[i] = digits.ReplaceAllStringFunc(uri, func(n string) string { return fmt.Sprintf("%0*s", width, n) })
	}
	if slices.IsSorted(padded) {
		return "struct(struct(file, block) AS part, n)"
	}
	order := sql.Replace(sql.Replace("file", `\d+`, strings.Repeat("0", width)+"$0"), fmt.Sprintf(`0*(\d{%d,})`, width), "$1")
	return sql.F("struct(struct($1 AS turn, file, block) AS part, n)", order)
}

// locate names a position, counting in lines or rows.
func locate(file, block, n sql.Expr, unit string) sql.Expr {
	return sql.F("concat($1, $2, $3 + 1, if($4 > 0, ' after byte ' || $4, ''))", file, sql.Text(", "+unit+" "), n, block)
}

func (f fileSet) locator(unit string) func(place sql.Expr) sql.Expr {
	return func(place sql.Expr) sql.Expr {
		file := place + ".part.file"
		if f.isOne {
			file = sql.Text(f.name)
		}
		return locate(file, place+".part.block", place+".n", unit)
	}
}

// folderKeys returns the names of the key=value folders below the path, and of those that it ends in, with each one's value.
func (f fileSet) folderKeys() (names []string, values []sql.Expr) {
	above := strings.Split(strings.TrimRight(f.name[:strings.IndexAny(f.name+"*", "*?[")], "/"), "/")
	for len(above) > 0 && strings.Contains(above[len(above)-1], "=") {
		above = above[:len(above)-1]
	}
	decode := func(text sql.Expr) sql.Expr {
		return sql.Let(text, func(x sql.Expr) sql.Expr { return sql.F("coalesce(try_url_decode(replace($1, '+', '%2B')), $1)", x) })
	}
	for _, uri := range f.uris {
		for folder := range strings.SplitSeq(path.Dir(parts.Unescape(uri)), "/") {
			name, _, isKey := strings.Cut(folder, "=")
			if isKey && name != "" && !f.isOne && !slices.Contains(above, folder) && !slices.Contains(names, parts.Unescape(name)) {
				v := sql.Extract(decode("file"), `.*/`+sql.Verbatim(name)+`=([^/]*)/`, 1)
				names, values = append(names, parts.Unescape(name)), append(values, sql.F("nullif(nullif($1, ''), '__HIVE_DEFAULT_PARTITION__')", decode(v)))
			}
		}
	}
	return names, values
}
