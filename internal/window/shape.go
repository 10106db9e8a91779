package window

import "time"

// A Shape is a Scheme's numbers, for an engine that places rows in its own way. Lengths are in nanoseconds.
type Shape struct {
	// Gap is set for sessions.
	Gap int64
	// Period and Zone are set for calendar windows.
	Period Period
	Zone   *time.Location
	// Any other windows are Size long, and start at Offset plus each multiple of Step.
	Size, Step, Offset int64
}

// Shape returns the numbers of any scheme but the global one.
func (s *Scheme) Shape() Shape {
	switch s.kind {
	case session:
		return Shape{Gap: s.size}
	case calendar:
		return Shape{Period: s.period, Zone: s.zone}
	}
	return Shape{Size: s.size, Step: s.step, Offset: s.offset}
}
