// Package fault defines the errors that callers tell apart: a wrong request,
// with its three kinds of column error, and a failed expectation. Any other
// error is a failure to read or write.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of error. Each of the column errors is also an ErrRequest.
var (
	ErrRequest            = errors.New("the request is wrong")
	ErrColumnDoesNotExist = errors.New("column does not exist")
	ErrWrongColumnType    = errors.New("wrong column type")
	ErrDuplicatedColumns  = errors.New("duplicated columns")
	ErrExpectation        = errors.New("an expectation failed")
)

// A ColumnError is a request that does not fit the columns of its tables.
type ColumnError struct {
	// Kind is ErrColumnDoesNotExist, ErrWrongColumnType or ErrDuplicatedColumns.
	Kind error
	// Table names the input at fault, if only one is.
	Table string
	// Columns are the columns at fault, as the request named them.
	Columns []string
	// Suggestions are names that might have been meant.
	Suggestions []string
	// Message says all of this in a sentence, with the remedy.
	Message string
}

func (e *ColumnError) Error() string { return e.Message }

// Unwrap lets errors.Is find the Kind and ErrRequest.
func (e *ColumnError) Unwrap() []error { return []error{e.Kind, ErrRequest} }

type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.error, e.kind} }

// Request formats an ErrRequest.
func Request(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ErrRequest}
}

// Expectation formats an ErrExpectation.
func Expectation(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ErrExpectation}
}
