package tenon

import "github.com/tenon/tenon/internal/fault"

// The errors that [errors.Is] tells apart. Any other is a failure to read or write.
var (
	// ErrRequest is an option that is wrong, or does not fit the tables. The three column errors are also ErrRequest.
	ErrRequest = fault.ErrRequest
	// ErrColumnDoesNotExist is a column that a table lacks, or a join with no key or condition.
	ErrColumnDoesNotExist = fault.ErrColumnDoesNotExist
	// ErrWrongColumnType is a pair of columns that cannot be compared.
	ErrWrongColumnType = fault.ErrWrongColumnType
	// ErrDuplicatedColumns is a name that would stand twice in the result, or fits two columns of an input.
	ErrDuplicatedColumns = fault.ErrDuplicatedColumns
	// ErrExpectation is a result that breaks [Expect], [RequireMatch] or [MaxRows].
	ErrExpectation = fault.ErrExpectation
)

// A ColumnError gives the details of the three column errors to [errors.As]:
// the Table and Columns at fault, and any Suggestions.
type ColumnError = fault.ColumnError
