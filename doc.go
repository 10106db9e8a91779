// Package tenon joins tables: files, Arrow records and Go values.
//
// A join never changes a value, writes its rows in a fixed order, and returns
// a [Report] of what matched, what did not, and the likely reason.
//
//	flights, planes := tenon.Open("flights.csv"), tenon.Open("planes.parquet")
//	report, err := flights.Join(planes, tenon.On("tail_number"), tenon.How(tenon.Left)).
//		WriteFile(ctx, "out.parquet")
//
// A [Table] is lazy: it says what to do, and nothing is read until a method
// with a context is called. Tables are never modified, so they can be shared
// between goroutines, chained, and run more than once.
//
// There are three kinds of option. A [ReadOption] says how to read one input,
// a [JoinOption] how to join two tables, and a [RunOption] how to run and write the result.
package tenon
