package tenon

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/structs"
	"github.com/tenon/tenon/internal/table"
)

// FromStructs returns the table that has a row for each struct, or pointer to
// one. The slice is not copied, and must not change while the table is at work.
//
// Each exported field is a column, as is each field of an embedded struct. A
// field may be a bool, a number, a string, a []byte, a byte array, a
// [time.Time], a [time.Duration], a struct, or a slice of or pointer to any of
// these. A nil pointer or slice, and an invalid [database/sql.Null] or one of
// its kin, is a missing value. Tags say the rest:
//
//	Name  string    `tenon:"full_name"` // the column's name
//	Cache Cache     `tenon:"-"`         // no column
//	Note  string    `tenon:",omitzero"` // the zero value is a missing one
//	Born  time.Time `tenon:",date"`     // a date, or with s, ms or us a timestamp of that unit
//
// Without such a tag a time is a timestamp in nanoseconds, which holds the
// years 1678 to 2261. A time that would change in its column is an error.
func FromStructs[T any](rows []T) *Table { return fromStructs(rows, nil) }

// FromStructSeq is [FromStructs] for an iterator, which each run ranges over
// once, from any goroutine. What a struct points to must not change after it is yielded.
func FromStructSeq[T any](rows iter.Seq[T]) *Table {
	if rows == nil {
		return FromStructs[T](nil)
	}
	return FromStructSeq2(func(yield func(T, error) bool) {
		rows(func(row T) bool { return yield(row, nil) })
	})
}

// FromStructSeq2 is [FromStructSeq] for an iterator that can fail. Its first error ends the run.
func FromStructSeq2[T any](rows iter.Seq2[T, error]) *Table { return fromStructs(nil, rows) }

func fromStructs[T any](held []T, rest iter.Seq2[T, error]) *Table {
	return &Table{open: func(s *session) (table.Source, error) {
		reader, err := structs.NewReader(s.unusedName, held, rest)
		if err != nil {
			return nil, err
		}
		s.onClose(reader.Close)
		return s.declare(reader, readSettings{})
	}}
}

// ToStructs returns the rows of a table as structs, or pointers to them, with
// the fields and tags that [FromStructs] describes.
//
// A field takes the column of its name or, failing that, the only one that
// differs in nothing but case, spaces, hyphens and underscores: HomeAirport
// takes home_airport. A field without a column is an error, and a column without a
// field is not read. Text is read as the field's type, and any value can be read
// as a string. Only text and decimals read as floats are rounded: any other value
// that its field cannot hold is an error, and so is a missing one, unless the
// field can say so. Times are given in the [TimeZone], UTC by default, and dates
// and times without a zone are taken to be there.
func ToStructs[T any](ctx context.Context, t *Table, options ...RunOption) ([]T, *Report, error) {
	var batches [][]T
	report, err := t.execute(ctx, options, scanStructs(func(batch []T) error {
		batches = append(batches, batch)
		return nil
	}))
	if err != nil {
		return nil, nil, err
	}
	return slices.Concat(batches...), report, nil
}

// EachStruct is [ToStructs] for results that need not be in memory at once. It
// calls use with each row in order, on the caller's goroutine, and stops at the first error.
func EachStruct[T any](ctx context.Context, t *Table, use func(T) error, options ...RunOption) (*Report, error) {
	useAll := func(batch []T) error {
		for _, row := range batch {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := use(row); err != nil {
				return err
			}
		}
		return nil
	}
	return relay(ctx, useAll, func(ctx context.Context, send func([]T) error) (*Report, error) {
		return t.execute(ctx, options, scanStructs(send))
	})
}

var errLoopEnded = errors.New("the loop has ended")

// ToStructSeq is [EachStruct] as an iterator, without the report. Each loop over
// it runs the table anew. An error comes last, with a zero row.
func ToStructSeq[T any](ctx context.Context, t *Table, options ...RunOption) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		wanted := true
		_, err := EachStruct(ctx, t, func(row T) error {
			if wanted = wanted && yield(row, nil); !wanted {
				return errLoopEnded
			}
			return nil
		}, options...)
		if err != nil && wanted {
			var zero T
			yield(zero, err)
		}
	}
}

func scanStructs[T any](emit func([]T) error) job {
	return func(s *session, source table.Source) error {
		return structs.Scan(s.run, source, cmp.Or(s.zone, time.UTC), emit)
	}
}
