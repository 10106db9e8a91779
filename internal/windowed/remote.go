package windowed

import "github.com/tenon/tenon/internal/remote"

// Remote describes the windows to an engine that places the rows itself.
func (j *Join) Remote() *remote.Windows {
	return &remote.Windows{Scheme: j.timing.scheme, Columns: j.timing.columns, Plan: j.plan}
}
