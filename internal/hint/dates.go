package hint

import (
	"encoding/binary"
	"time"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A spelling is a way to write dates: as package time reads it, and as --type names it.
type spelling struct{ layout, spec string }

var spellings = []spelling{
	{"2006-01-02", "date"},
	{"2006-01-02 15:04:05", "timestamp"},
	{"2006-01-02T15:04:05", "timestamp"},
	{"2006-01-02 15:04", "timestamp"},
	{time.RFC3339, "timestamp:%Y-%m-%dT%H:%M:%S%z"},
	{"2006-1-2", "date:%Y-%m-%d"},
	{"2006/1/2", "date:%Y/%m/%d"},
	{"20060102", "date:%Y%m%d"},
	{"2/1/2006", "date:%d/%m/%Y"},
	{"1/2/2006", "date:%m/%d/%Y"},
	{"2.1.2006", "date:%d.%m.%Y"},
	{"2-1-2006", "date:%d-%m-%Y"},
	{"1-2-2006", "date:%m-%d-%Y"},
	{"2-Jan-2006", "date:%d-%b-%Y"},
	{"2 Jan 2006", "date:%d %b %Y"},
	{"Jan 2, 2006", "date:%b %d, %Y"},
}

// spellingOf returns the first spelling that reads all of an even spread of cells.
func spellingOf(cells vector.Text) (spelling, bool) {
	const tried = 200
	for _, s := range spellings {
		var err error
		for row := 0; row < cells.Len() && err == nil; row += 1 + cells.Len()/tried {
			_, err = time.Parse(s.layout, string(cells.At(row)))
		}
		if err == nil {
			return s, true
		}
	}
	return spelling{}, false
}

func (s spelling) fold(a *mem.Arena, cells vector.Text) vector.Text {
	folded := vector.NewTextBuilder(a, cells.Len())
	for row := range cells.Len() {
		if t, err := time.Parse(s.layout, string(cells.At(row))); err == nil {
			folded.Data = binary.BigEndian.AppendUint64(folded.Room(8), uint64(t.UnixMicro()))
			folded.End()
		} else {
			folded.Add(cells.At(row))
		}
	}
	return folded.Text
}
