package xlsx

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
)

// appendNumber appends a stored number as the value that its display makes it, and returns the kind of that.
func (b *workbook) appendNumber(out, stored []byte, shown display) ([]byte, kinds) {
	// Other programs store more digits of a whole number than Excel does.
	if digits := strings.TrimPrefix(mem.Borrow(stored), "-"); len(digits) > maxDigits && strings.TrimLeft(digits, "0123456789") == "" {
		if _, err := strconv.ParseInt(mem.Borrow(stored), 10, 64); err == nil {
			return append(out, stored...), longInteger
		}
		return append(out, stored...), text
	}
	x, verdict := value.ParseDouble(stored)
	if verdict != value.OK {
		return append(out, stored...), text
	}
	if shown.kind&(date|timestamp|clock|duration) != 0 {
		if spelled, kind := b.appendTime(out, x, shown.kind); kind != 0 {
			return spelled, kind
		}
	}
	switch size := math.Abs(x); {
	case size == math.Trunc(size) && size < 1e15:
		if shown.mask != "" && x >= 0 {
			return appendMasked(out, int64(x), shown.mask), text
		}
		return strconv.AppendInt(out, int64(x), 10), integer
	case size >= 1e-6 && size < 1e15:
		return strconv.AppendFloat(out, x, 'f', -1, 64), double
	}
	return strconv.AppendFloat(out, x, 'e', -1, 64), double
}

// appendMasked puts the digits of n in the places of mask's zeros, and any more in front.
func appendMasked(out []byte, n int64, mask string) []byte {
	var room [20]byte
	digits := strconv.AppendInt(room[:0], n, 10)
	out = append(append(out, digits[:max(0, len(digits)-strings.Count(mask, "0"))]...), mask...)
	for at, left := len(out)-1, len(mask); left > 0 && len(digits) > 0; at, left = at-1, left-1 {
		if out[at] == '0' {
			out[at], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return out
}

// appendTime reads days to the millisecond, as Excel shows them. It returns no kind for a number out of range.
func (b *workbook) appendTime(out []byte, days float64, shown kinds) ([]byte, kinds) {
	if inRange := days >= 0 && days < endUnixDay+unix1900; !inRange {
		return out, 0
	}
	millis := int64(math.Round(days * dayMillis))
	moment := time.UnixMilli(millis).UTC()
	switch day := millis / dayMillis; {
	case shown == duration:
		return moment.AppendFormat(strconv.AppendInt(out, millis/time.Hour.Milliseconds(), 10), ":04:05.999"), duration
	case day == 0 && (shown == clock || !b.date1904):
		return moment.AppendFormat(out, "15:04:05.999"), clock
	case b.date1904:
		moment = moment.AddDate(0, 0, -unix1904)
	case day == falseLeapDay:
		return append(out, "1900-02-29"...), text
	case day < falseLeapDay:
		moment = moment.AddDate(0, 0, 1-unix1900)
	default:
		moment = moment.AddDate(0, 0, -unix1900)
	}
	switch {
	case moment.Year() > 9999:
		return out, 0
	case shown == date && millis%dayMillis == 0:
		return moment.AppendFormat(out, time.DateOnly), date
	}
	return moment.AppendFormat(out, time.DateTime+".999"), timestamp
}
