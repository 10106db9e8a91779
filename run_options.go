package tenon

import (
	"cmp"
	"time"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
)

// A RunOption says how to run a table's work and write its result.
type RunOption func(*runSettings)

type runSettings struct {
	// engine is nil for this machine. It serves only a call that runsAnywhere.
	engine       Engine
	runsAnywhere bool
	outputPath   string

	flow         flow.Settings
	formats      catalog.Catalog
	zone         *time.Location
	outputFormat string
	write        format.WriteOptions
	progress     func(done, total int64)
	reportPaths  []string
	overwrite    bool
	detailed     bool
	err          error
}

// Threads sets how many goroutines work at once. The default, 0, is one for each processor.
func Threads(n int) RunOption {
	const most = 1024
	return func(s *runSettings) {
		if s.flow.Threads = n; n < 0 || n > most {
			s.err = fault.Request("cannot work on %d threads: choose from 1 to %d", n, most)
		}
	}
}

// Memory sets how many bytes the work may use, beyond which it spills to
// temporary files. The default is three quarters of what the machine, or the
// process's cgroup, has free. Results that are returned in memory do not count.
func Memory(bytes int64) RunOption {
	return func(s *runSettings) {
		if s.flow.Memory = bytes; bytes < flow.MinMemory {
			s.err = fault.Request("cannot work in %d bytes of memory: the least is %dMB", bytes, flow.MinMemory/1_000_000)
		}
	}
}

// TempDir sets the folder for temporary files. The default is the system's.
func TempDir(dir string) RunOption { return func(s *runSettings) { s.flow.TempDir = dir } }

// TimeZone says where times without a zone are, so that they can be compared with times that have one.
func TimeZone(zone *time.Location) RunOption { return func(s *runSettings) { s.zone = zone } }

// Using makes further formats known, for inputs and outputs alike.
func Using(formats ...Format) RunOption {
	return func(s *runSettings) { s.formats = append(s.formats, formats...) }
}

// Progress calls report as input is read, never concurrently, with the bytes
// read so far and an estimate of them all, which is -1 if there is none.
func Progress(report func(done, total int64)) RunOption {
	return func(s *runSettings) { s.progress = report }
}

// Notices calls notify, while the work goes on, with anything that should not wait for the report.
func Notices(notify func(message string)) RunOption {
	return func(s *runSettings) { s.flow.Notice = notify }
}

// OutputFormat names the format to write, such as "csv" or "parquet", whatever the file's extension.
func OutputFormat(name string) RunOption { return func(s *runSettings) { s.outputFormat = name } }

// OutputDelimiter sets what separates the cells of CSV output.
func OutputDelimiter(delimiter rune) RunOption {
	return func(s *runSettings) {
		s.write.Delimiter, s.err = byte(delimiter), cmp.Or(s.err, checkDelimiter(delimiter))
	}
}

// OutputSheet names the sheet of a workbook that is written.
func OutputSheet(name string) RunOption { return func(s *runSettings) { s.write.Sheet = name } }

// Overwrite allows the output to replace a file that holds other sheets or layers, or on a cluster a folder that is not empty.
func Overwrite() RunOption { return func(s *runSettings) { s.overwrite = true } }
