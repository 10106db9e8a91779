package kernel

const (
	lineBytes = 64
	// stageBytes is small enough for one piece to be written while the next is read. At 8 KB much of the gain is lost.
	stageBytes = 4 << 10
	// StageSize is the length of the scratch memory that Streaming takes.
	StageSize = stageBytes + runBlock
)

// A Spout fills a buffer from front to back, and must fill all of it:
//
//	s.Pour(copy(s.Room(), piece))
type Spout struct {
	out   []byte // what is still to be written
	stage []byte // nil if the room is out itself
	held  int    // the bytes of the stage that are not in out yet
}

// Into returns a spout that writes to out as usual.
func Into(out []byte) Spout { return Spout{out: out} }

// Streaming returns a spout for a buffer that will have left the cache before
// it is read. An ordinary store first fetches the line that it changes. This
// spout collects whole lines in stage and sends them past the cache, which
// spares a copy a third of its traffic.
func Streaming(out, stage []byte) Spout {
	if len(out) < stageBytes || !canStream(out) {
		return Into(out)
	}
	return Spout{out: out, stage: stage[:StageSize]}
}

// Room returns where the next bytes go. Its spare capacity may be overwritten.
func (s *Spout) Room() []byte {
	if s.stage == nil {
		return s.out
	}
	return s.stage[s.held:min(stageBytes, len(s.out))]
}

// Pour accepts the first n bytes of the room.
func (s *Spout) Pour(n int) {
	if s.stage == nil {
		s.out = s.out[n:]
		return
	}
	n += s.held
	whole := n &^ (lineBytes - 1)
	stream(s.out[:whole], s.stage)
	if s.out, s.held = s.out[whole:], n-whole; s.held == len(s.out) {
		s.rest()
	}
}

func (s *Spout) write(p []byte) {
	for len(p) > 0 {
		n := copy(s.Room(), p)
		s.Pour(n)
		p = p[n:]
	}
}

// rest ends the streaming, and returns what is still to be written.
func (s *Spout) rest() []byte {
	if s.stage != nil {
		fence()
		*s = Into(s.out[copy(s.out, s.stage[:s.held]):])
	}
	return s.out
}
