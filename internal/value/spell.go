package value

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
)

// The functions here that write a number or a time need room for longestScalar bytes in dst.

func appendInteger(dst []byte, n int64) []byte {
	if n < 0 {
		dst = append(dst, '-')
	}
	return appendUnsigned(dst, magnitude(n))
}

func appendDouble(dst []byte, f float64) []byte {
	// Most doubles began as short decimals. One of at most 15 digits that gives
	// f back is the only such, so it is also the shortest.
	size := math.Abs(f)
	scaled := int64(size*1e8 + 0.5)
	if !(size >= 1e-4 && size < 1e7 && float64(scaled)/1e8 == size) {
		return appendFloat(dst, f, 64)
	}
	dst = append(dst, '-')[:len(dst)+int(math.Float64bits(f)>>63)] // signs are often random
	whole, before := withoutLeadingZeros(eightDigits(uint64(int64(size))))
	part := eightDigits(uint64(scaled - int64(size)*1e8))
	room := (*[24]byte)(dst[len(dst) : len(dst)+24])
	binary.LittleEndian.PutUint64(room[:], whole|Zeros)
	room[before&7] = '.'
	binary.LittleEndian.PutUint64(room[before&7+1:], part|Zeros)
	return dst[:len(dst)+before+1+8-bits.LeadingZeros64(part|1)>>3]
}

func appendFloat(dst []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	if f == math.Trunc(f) {
		return append(dst, ".0"...)
	}
	return dst
}

// appendDecimal writes w × 10^-scale with scale digits after the point, or else with an exponent.
func appendDecimal(dst []byte, w wide, scale int) []byte {
	if w.negative {
		dst = append(dst, '-')
	}
	start := len(dst)
	dst = w.appendDigits(dst)
	switch {
	case scale == 0:
		return dst
	case scale < 0 || scale > decimal256.MaxPrecision:
		return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

// appendSmallDecimal takes a scale from 1 to 8.
func appendSmallDecimal(dst []byte, units int64, scale int) []byte {
	if units < 0 {
		dst = append(dst, '-')
	}
	whole, part := magnitude(units)/Pow10[scale], magnitude(units)%Pow10[scale]
	return appendFirst(append(appendUnsigned(dst, whole), '.'), eightDigits(part*Pow10[8-scale]), scale)
}

// trimFraction drops the last zeros of a number that has a point, and the point if they were all.
func trimFraction(number []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte{'.'})
}

// timeSpeller returns the function that writes a stored date, time, timestamp or duration.
func timeSpeller(t arrow.DataType) func([]byte, int64) []byte {
	switch t := t.(type) {
	case *arrow.Date32Type:
		return appendDate
	case *arrow.Date64Type:
		return func(dst []byte, millis int64) []byte {
			if days, rest := floorDivide(millis, day.Milliseconds()); rest == 0 {
				return appendDate(dst, days)
			}
			return appendMoment(dst, timestampOf(millis, arrow.Millisecond, false))
		}
	case *arrow.TimestampType:
		return func(dst []byte, ticks int64) []byte {
			return appendMoment(dst, timestampOf(ticks, t.Unit, t.TimeZone != ""))
		}
	}
	tick := uint64(Tick(t))
	perSecond := nanosPerSecond / tick
	return func(dst []byte, ticks int64) []byte {
		if ticks < 0 {
			dst = append(dst, '-')
		}
		return appendClock(dst, magnitude(ticks)/perSecond, magnitude(ticks)%perSecond*tick)
	}
}

func appendDate(dst []byte, days int64) []byte {
	// The calendar repeats every 400 years, which keeps any count of days within time's range.
	cycles, rest := floorDivide(days, 146097)
	yearInCycle, month, dayOfMonth := time.Unix(rest*secondsPerDay, 0).UTC().Date()
	year := int64(yearInCycle) + 400*cycles
	if year < 0 {
		dst = append(dst, '-')
	} else if year > 9999 {
		dst = append(dst, '+')
	}
	if magnitude(year) > 9999 {
		dst = appendUnsigned(dst, magnitude(year))
	} else {
		dst = appendPair(appendPair(dst, magnitude(year)/100), magnitude(year)%100)
	}
	return appendPair(append(appendPair(append(dst, '-'), uint64(month)), '-'), uint64(dayOfMonth))
}

// appendMoment writes a zoned time in UTC.
func appendMoment(dst []byte, t Moment) []byte {
	days, seconds := floorDivide(t.Seconds, secondsPerDay)
	dst = appendClock(append(appendDate(dst, days), 'T'), uint64(seconds), uint64(t.Nanos))
	if t.Zoned {
		return append(dst, 'Z')
	}
	return dst
}

// appendClock writes the fraction in 0, 3, 6 or 9 digits.
func appendClock(dst []byte, seconds, nanos uint64) []byte {
	if hours := seconds / 3600; hours < 100 {
		dst = appendPair(dst, hours)
	} else {
		dst = appendUnsigned(dst, hours)
	}
	dst = appendPair(append(appendPair(append(dst, ':'), seconds/60%60), ':'), seconds%60)
	if nanos == 0 {
		return dst
	}
	dst = appendFirst(append(dst, '.', byte('0'+nanos/1e8)), eightDigits(nanos%1e8), 8)
	switch {
	case nanos%1e6 == 0:
		return dst[:len(dst)-6]
	case nanos%1e3 == 0:
		return dst[:len(dst)-3]
	}
	return dst
}

func appendPair(dst []byte, n uint64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// appendInterval writes an ISO 8601 period, each part with its own sign.
func appendInterval(dst []byte, interval arrow.MonthDayNanoInterval) []byte {
	dst = append(appendInteger(append(dst, 'P'), int64(interval.Months)), 'M')
	dst = append(appendInteger(dst, int64(interval.Days)), 'D', 'T')
	return append(trimFraction(appendDecimal(dst, wideOfInt(interval.Nanoseconds), 9)), 'S')
}

const hexDigits = "0123456789ABCDEF"

// appendBinary keeps readable UTF-8, and writes any other byte, and a backslash, as \xNN.
func appendBinary(dst, cell []byte) []byte {
	for len(cell) > 0 {
		r, size := utf8.DecodeRune(cell)
		if r == utf8.RuneError || r == '\\' || !strconv.IsPrint(r) {
			dst, cell = append(dst, '\\', 'x', hexDigits[cell[0]>>4], hexDigits[cell[0]&15]), cell[1:]
		} else {
			dst, cell = append(dst, cell[:size]...), cell[size:]
		}
	}
	return dst
}

func appendUUID(dst, id []byte) []byte {
	for _, group := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, id[:group]), '-'), id[group:]
	}
	return hex.AppendEncode(dst, id)
}
