package main

import "slices"

// dbN is the N of db-benchmark's join task.
const dbN = 10_000_000

func dbQuestion5() workload {
	return equiJoin("q5", dbN, "x", "big", "inner", "id3").comparing("id3")
}

func dbRows() []row {
	questions := []workload{
		equiJoin("q1", dbN, "x", "small", "inner", "id1").comparing("id1"),
		equiJoin("q2", dbN, "x", "medium", "inner", "id2").comparing("id2"),
		equiJoin("q3", dbN, "x", "medium", "left", "id2").comparing("id2"),
		equiJoin("q4", dbN, "x", "medium", "inner", "id5"),
		dbQuestion5(),
	}
	return slices.Concat(
		over(csvToCSV, 4, questions...),
		over(parquetToParquet, 2, questions...),
		over(inMemory, 2, questions...),
		over(csvToParquet, 2, questions...),
	)
}
