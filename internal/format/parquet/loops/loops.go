// Package loops holds the inner loops of Parquet's statistics and dictionaries.
// Each has a plain Go form, which defines it, and on amd64 a faster one.
package loops

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/kernel"
)

// Extremes returns the least and the greatest value, comparing them with the bits of flip inverted.
func Extremes[T uint32 | uint64](values []T, flip T) (least, greatest T) {
	least, greatest, done := extremesFast(values, flip)
	return extremesGo(values[done:], flip, least, greatest)
}

// extremesGo carries on from bounds that have flip applied.
func extremesGo[T uint32 | uint64](values []T, flip, least, greatest T) (T, T) {
	for _, value := range values {
		least, greatest = min(least, value^flip), max(greatest, value^flip)
	}
	return least ^ flip, greatest ^ flip
}

// Steps sets each of out to the step from one value to the next, less least. There is one more value than steps.
func Steps[T uint32 | uint64](out, values []T, least T) {
	done := stepsFast(out, values[:len(out)+1], least)
	stepsGo(out[done:], values[done:], least)
}

func stepsGo[T uint32 | uint64](out, values []T, least T) {
	for i := range out {
		out[i] = values[i+1] - values[i] - least
	}
}

// FirstWords sets each of out to the first eight bytes of a cell, padded with
// zeros and big-endian, so that words sort as their cells do. It reads ahead,
// and so also brings scattered cells into the cache.
func FirstWords(out []uint64, data []byte, spans []kernel.Span) {
	for out = out[:len(spans)]; len(spans) > 0; {
		done := firstWordsFast(out, data[:cap(data)], spans)
		if done < len(spans) {
			out[done] = kernel.FirstWord(spans[done].In(data))
			done++
		}
		out, spans = out[done:], spans[done:]
	}
}

// AppendCells adds each cell behind its four-byte length. It is fastest when out
// has capacity for them and 64 bytes more, which it may overwrite.
func AppendCells(out, data []byte, spans []kernel.Span) []byte {
	for len(spans) > 0 {
		size, done := cellsFast(out[len(out):cap(out)], data[:cap(data)], spans)
		if out = out[:len(out)+size]; done < len(spans) {
			out = appendCell(out, spans[done].In(data))
			done++
		}
		spans = spans[done:]
	}
	return out
}

func appendCell(out, cell []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(cell))), cell...)
}
