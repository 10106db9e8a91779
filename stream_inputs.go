package tenon

import (
	"io"
	"slices"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/table"
)

// A Log is an endless input of JSON records, such as a topic of package kafka.
type Log = feed.Log

// OpenStream is [Open] for a file or named pipe whose rows are joined as they are read. It is for [Table.WriteStream].
func OpenStream(path string, options ...ReadOption) *Table {
	return &Table{func(s *session) (table.Source, error) {
		st, lines := s.stream, feed.Lines{Path: path}
		if st == nil || !lines.IsFile() || st.UnreadableFile != "" && s.readsAsLines(path, options) {
			return s.open(FromLog(lines, options...))
		}
		source, err := s.open(Open(path, options...))
		if err != nil {
			return nil, err
		}
		st.identify(settingsOf(options).identity())
		return st.fromTable(s, source), nil
	}}
}

// ReadStream is [OpenStream] for a reader, which messages call name.
func ReadStream(name string, r io.Reader, options ...ReadOption) *Table {
	return FromLog(feed.Lines{Path: name, Reader: r}, options...)
}

// Follow is [OpenStream] for a CSV or JSON Lines file that keeps growing. It never ends.
func Follow(path string, options ...ReadOption) *Table {
	return FromLog(feed.Lines{Path: path, Follow: true}, options...)
}

// FromLog returns the records of a log as a stream, for [Table.WriteStream].
// Its first records give the columns, unless [NoHeader] names them.
func FromLog(log Log, options ...ReadOption) *Table {
	settings := settingsOf(options)
	return &Table{func(s *session) (table.Source, error) {
		st := s.stream
		if lines, isLines := log.(feed.Lines); st == nil {
			return nil, fault.Request("%s is a stream, which only WriteStream can run", log.Name())
		} else if isLines && st.State != "" && !lines.IsFile() {
			return nil, fault.Request("--state needs inputs that can be read again, and %s is a pipe: use files or Kafka", log.Name())
		}
		if st.readsPipe(log) {
			return nil, fault.Request("%s is a pipe, so it can be only one of a stream's inputs", log.Name())
		}
		if settings.err != nil {
			return nil, settings.err
		}
		o := feed.Options{Options: settings.Options, Formats: s.formats, Declare: s.declaring(settings), Tolerant: st.UnreadableFile != ""}
		if err := st.resumeInput(log.Name(), &o); err != nil {
			return nil, err
		}
		source, err := feed.Open(s.run, log, o)
		if err != nil {
			return nil, err
		}
		st.identify(settings.identity())
		return st.add(s, source), nil
	}}
}

func (st *streaming) readsPipe(log Log) bool {
	lines, isLines := log.(feed.Lines)
	return isLines && !lines.IsFile() && slices.ContainsFunc(st.control.Inputs, func(other *feed.Source) bool { return other.Reads(lines) })
}

// identity is what a run that resumes must share, besides the columns and their types.
func (r readSettings) identity() []any { return []any{r.Options, r.nulls} }

// readsAsLines reports that a file can be read record by record, which alone can get past a broken one.
func (s *session) readsAsLines(path string, options []ReadOption) bool {
	return (&feed.Options{Options: settingsOf(options).Options, Formats: s.formats}).ReadsAsLines(path)
}

// declaring chooses types among a stream's own columns, and then gives them to the columns of those names in each chunk.
func (s *session) declaring(settings readSettings) func(format.Reader) (table.Source, error) {
	var chosen map[string]string
	byName := settings
	byName.types = []typeChoice{func(scope columns.Scope) (map[int]string, error) {
		types := map[int]string{}
		for index, field := range scope.Fields {
			if name, ok := chosen[field.Name]; ok {
				types[index] = name
			}
		}
		return types, nil
	}}
	return func(reader format.Reader) (table.Source, error) {
		if chosen == nil {
			chosen = map[string]string{}
			scope := columns.ScopeOf(reader.Describe(), false)
			for _, choose := range settings.types {
				types, err := choose(scope)
				if err != nil {
					return nil, err
				}
				for index, name := range types {
					chosen[scope.Fields[index].Name] = name
				}
			}
			s.stream.identify(chosen)
		}
		// A chunk is not one of the session's inputs.
		return (&session{runSettings: s.runSettings}).declare(reader, byName)
	}
}
