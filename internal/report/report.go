// Package report is a join's account of itself, and its forms for people.
package report

// A Report says what a join matched, what it did not, and the likely reason.
type Report struct {
	// Operation is what was done, such as "inner join".
	Operation string `json:"operation"`
	// Rows is the number of rows in the result.
	Rows int64 `json:"rows"`
	// Relationship is "1:1", "1:m", "m:1" or "m:m", judged on matched rows.
	// "m:1" means that several left rows matched one right row.
	Relationship string `json:"relationship"`
	Left         Side   `json:"left"`
	Right        Side   `json:"right"`
	// Method says in words, step by step, how the pairs were found.
	Method []string `json:"method"`
	// Hints are likely reasons for unmatched rows, the largest first.
	Hints    []Hint   `json:"hints"`
	Warnings []string `json:"warnings"`
	// Details is set if they were asked for.
	Details *Details `json:"details,omitempty"`
	// Earlier has the reports of the steps that made this one's inputs, in order.
	Earlier []Report `json:"earlier,omitempty"`
}

// A Side counts the rows of one input.
type Side struct {
	Name      string `json:"name"`
	Rows      int64  `json:"rows"`
	Matched   int64  `json:"matched"`
	Unmatched int64  `json:"unmatched"`
	// AtLeast says that more rows might have matched: a semi or anti join on a condition stops at each left row's first match.
	AtLeast bool `json:"at_least,omitempty"`
	// MissingKeys counts the rows with no value in some key column.
	MissingKeys int64 `json:"missing_keys"`
	// UnreadableKeys counts the rows whose text key does not read as the other side's type.
	UnreadableKeys int64 `json:"unreadable_keys,omitempty"`
	// EmptyRows counts the rows of empty cells that were skipped. They are not among Rows.
	EmptyRows int64 `json:"empty_rows,omitempty"`
}

// A Hint is a likely reason why rows did not match, or matched wrongly.
type Hint struct {
	// Kind is spaces, case, unicode, zeros, numbers, dates or null_marker.
	Kind string `json:"kind"`
	// Rows is how many left rows it concerns. If Estimated, it comes from a sample.
	Rows      int64 `json:"rows"`
	Estimated bool  `json:"estimated"`
	// Examples are pairs of a left and a right key.
	Examples [][2]string `json:"examples"`
	// Flag is what to add to the command.
	Flag string `json:"flag"`
	// Message says all of this in a sentence.
	Message string `json:"message"`
}

// Details are the parts of a report that cost too much to gather unasked.
type Details struct {
	// KeyColumns names the left and the right column of each key.
	KeyColumns [][2]string `json:"key_columns"`
	// Spread counts the left rows by how many right rows have their key.
	Spread []Bucket `json:"spread"`
	// Duplicates are the repeated keys that make the most pairs, worst first.
	Duplicates []Duplicate `json:"duplicates"`
	// UnmatchedLeft and UnmatchedRight are the first few unmatched rows.
	UnmatchedLeft  Sample `json:"unmatched_left"`
	UnmatchedRight Sample `json:"unmatched_right"`
}

// A Bucket counts the left rows whose key is on From to To right rows.
type Bucket struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	Rows int64 `json:"rows"`
}

// A Duplicate is a key with its number of rows on each side.
type Duplicate struct {
	Key   []string `json:"key"`
	Left  int64    `json:"left"`
	Right int64    `json:"right"`
}

// Pairs returns how many rows the key makes.
func (d Duplicate) Pairs() int64 { return d.Left * d.Right }

// A Sample is a few rows as text.
type Sample struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// Steps returns the reports of all steps in order, r last.
func (r *Report) Steps() []Report {
	last := *r
	last.Earlier = nil
	return append(r.Earlier[:len(r.Earlier):len(r.Earlier)], last)
}
