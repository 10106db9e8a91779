package tenon

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/outlet"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
)

func (st *streaming) openAsides(s *session) (err error) {
	if st.DropLate {
		st.control.Late = func(string, string, []byte) error { return nil }
	} else if st.control.Late, err = st.aside(s, st.LateFile); err != nil {
		return err
	}
	st.control.Unreadable, err = st.aside(s, st.UnreadableFile)
	st.control.KeepsRows = len(st.asides) > 0
	return err
}

func (st *streaming) aside(s *session, path string) (_ windowed.Aside, err error) {
	if path == "" {
		return nil, nil
	}
	if path = filepath.Clean(path); st.asides[path] == nil {
		var keep int64
		if st.committer != nil {
			keep = st.committer.State().Asides[path]
		}
		if st.isInput(s, path) {
			return nil, fault.Request("%s is an input, so rows cannot be set aside in it", path)
		}
		aside, err := outlet.OpenAside(path, keep)
		if err != nil {
			return nil, err
		}
		st.asides[path] = aside
		s.onClose(aside.Close)
	}
	return st.asides[path].Add, nil
}

func (st *streaming) isInput(s *session, path string) bool {
	inputs := slices.Clone(s.inputs)
	for _, source := range st.control.Inputs {
		inputs = append(inputs, source)
	}
	file, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(inputs, func(in table.Source) bool {
		other, err := os.Stat(in.Describe().Name)
		return err == nil && os.SameFile(file, other)
	})
}

func (st *streaming) flush(func() windowed.Progress) (err error) {
	for _, aside := range st.asides {
		err = errors.Join(err, aside.Flush())
	}
	return err
}
