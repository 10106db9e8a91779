package spark

// SplitBytes has each task read that much of a file.
func SplitBytes(n int) Option { return func(e *engine) { e.options.SplitBytes = n } }
