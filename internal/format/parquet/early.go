package parquet

import (
	"slices"
	"sort"
	"sync"
)

// earlyGroups are encoded groups that have no place in the file yet, in the order of their tasks.
type earlyGroups struct {
	mu     sync.Mutex
	groups []*encodedGroup
}

// add returns the bytes of all the groups that are waiting.
func (e *earlyGroups) add(task int64, group *encodedGroup) (bytes int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	group.task = task
	e.groups = slices.Insert(e.groups, e.upTo(task), group)
	for _, waiting := range e.groups {
		bytes += len(waiting.Data)
	}
	return bytes
}

func (e *earlyGroups) takeUpTo(task int64) (taken []*encodedGroup) {
	e.mu.Lock()
	defer e.mu.Unlock()
	n := e.upTo(task)
	taken, e.groups = e.groups[:n], e.groups[n:]
	return taken
}

// upTo counts the groups of a task and of earlier ones.
func (e *earlyGroups) upTo(task int64) int {
	return sort.Search(len(e.groups), func(i int) bool { return e.groups[i].task > task })
}
