package mem

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
)

func available() int64 { return availableIn(os.DirFS("/")) }

// availableIn returns the least of what the machine and each enclosing cgroup have free. File cache counts as free.
func availableIn(root fs.FS) int64 {
	free := unknownMemory
	if kilobytes, ok := readNumber(root, "proc/meminfo", "MemAvailable:"); ok {
		free = kilobytes << 10
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // without the file there are no cgroups
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		version, ok := map[string]cgroupFiles{
			"":       {"sys/fs/cgroup", "memory.max", "anon"},
			"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"},
		}[fields[1]]
		// In a container the group's own folder is mounted at the top, which the walk reaches last.
		for group := fields[2]; ok; group = path.Dir(group) {
			dir := path.Join(version.mount, group)
			if limit, limited := readNumber(root, path.Join(dir, version.limit), ""); limited {
				used, _ := readNumber(root, path.Join(dir, "memory.stat"), version.used+" ")
				free = min(free, limit-used)
			}
			ok = len(group) > 1
		}
	}
	return free
}

type cgroupFiles struct{ mount, limit, used string }

// readNumber returns the number behind the label that starts some line of a file.
func readNumber(root fs.FS, name, label string) (int64, bool) {
	text, err := fs.ReadFile(root, name)
	_, rest, found := strings.Cut("\n"+string(text), "\n"+label)
	if err != nil || !found {
		return 0, false
	}
	digits, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	n, err := strconv.ParseInt(strings.TrimSuffix(digits, " kB"), 10, 64)
	return n, err == nil
}
