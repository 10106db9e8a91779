package kernel

// NoRow stands where a row number is absent, as on the empty side of an outer join.
const NoRow = ^uint32(0)

// Gather32 sets out[i] to table[rows[i]], or to absent where that is out of
// range. No branch depends on a loaded value, so cache misses overlap.
func Gather32(out, table, rows []uint32, absent uint32) {
	gather32(out[:len(rows)], table, rows, absent)
}

// Gather64 is Gather32 for 8-byte values.
func Gather64(out, table []uint64, rows []uint32, absent uint64) {
	gather64(out[:len(rows)], table, rows, absent)
}

// Gather is Gather32 for values of any size.
func Gather[T comparable](out, table []T, rows []uint32, absent T) {
	out = out[:len(rows)]
	for i, row := range rows {
		if uint(row) < uint(len(table)) {
			out[i] = table[row]
		} else {
			out[i] = absent
		}
	}
}

// Found lists the entries of rows that are not NoRow: their positions plus
// base in at, their values in found. It returns how many there are. Both
// outputs are as long as rows, and found may be rows itself.
func Found(at, found, rows []uint32, base uint32) int {
	return compact(at[:len(rows)], found[:len(rows)], rows, base)
}

func compactGo(at, found, rows []uint32, base uint32) (n int) {
	for i, row := range rows {
		at[n], found[n] = base+uint32(i), row
		if row != NoRow {
			n++
		}
	}
	return n
}
