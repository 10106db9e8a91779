// Package eval gives expressions their types and evaluates them a batch at a time.
//
// # Compiling
//
// A Compiler turns text into a tree of Nodes, and is used in two stages.
//
//  1. Check. With no Sample, Compile finds every error that the schemas decide.
//     Untyped text in an ordering or in arithmetic has the kind Pending, so the
//     tree cannot be evaluated. Columns lists what the expressions read.
//  2. Bind. With Sample set, Compile is called again on the same text. Each such
//     column is now read as whatever most of its first cells are.
//
// A bound tree has only a few operators: between and in are spelled with And
// and Or, constants are folded, And and Or are flat, and every conversion is a
// Call on one operand, so the operands of a comparison can be taken as they are.
// Apply builds new nodes from old ones by the same rules. Moving a term across a
// comparison keeps its meaning when the Types are IsExact and the term is Widened.
//
// # Evaluating
//
// Whatever one side decides is computed once per row, as a term:
//
//	var terms Terms
//	low := terms.Add(operand)        // an operand that an index wants: term low.Index of low.Side
//	residual := terms.Split(node)    // the same tree, with terms for its one-sided parts
//
//	vectors, err := terms.Prepare(a, side, batch)   // of terms.Types(side), to be stored
//	rows[side] = terms.Load(a, side, vectors)       // once for the right side, once per left batch
//
//	pairs, err = Filter(a, residual, rows, pairs)   // keeps the pairs for which it is true
//	scores, err := Score(a, score, rows, pairs)
//
// Prepare reports a cell that does not fit, with its file and line. Evaluate
// computes a one-sided tree that need not be stored, such as a hash key. Pairs
// are best given a few thousand at a time, with an arena that is reset between calls.
//
// For indexes, an Order gives both operands of a comparison int64 keys, and
// EqualKeys gives those of an equality their canonical form.
//
// # Exact values
//
// Integers, decimals and, as seconds, dates, timestamps and durations are all
// exact numbers. A vector of them is int64s with one scale wherever that holds
// them, and exact.Numbers elsewhere. The form is chosen batch by batch and never
// shows in a result.
package eval
