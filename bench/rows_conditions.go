package main

import "slices"

func conditionRows() []row {
	conditions := []workload{
		{
			title: "range", left: "readings", right: "periods", n: 2_000_000,
			integers: []string{"t", "lo", "hi"},
			args:     []string{"join", "--where", "l.t >= r.lo and l.t < r.hi"},
			peers: []peer{
				polars(`l.join_where(r, c.t >= c.lo, c.t < c.hi)`),
				duckDB(`FROM l JOIN r ON t >= lo AND t < hi`),
			},
		},
		{
			title: "overlap", left: "spans_left", right: "spans_right", n: 1_000_000,
			integers: []string{"a_lo", "a_hi", "b_lo", "b_hi"},
			args:     []string{"join", "--where", "l.a_lo < r.b_hi and r.b_lo < l.a_hi"},
			peers: []peer{
				polars(`l.join_where(r, c.a_lo < c.b_hi, c.a_hi > c.b_lo)`),
				duckDB(`FROM l JOIN r ON a_lo < b_hi AND b_lo < a_hi`),
			},
		},
		{
			// Both peers would test every pair within a key. Folding the key into
			// the coordinates lets them use their inequality joins instead.
			title: "overlap-keyed", left: "keyed_spans_left", right: "keyed_spans_right", n: 1_000_000,
			integers: []string{"key", "a_lo", "a_hi", "b_lo", "b_hi"},
			args:     []string{"join", "--on", "key", "--where", "l.a_lo < r.b_hi and r.b_lo < l.a_hi"},
			peers: []peer{
				polars(`l.with_columns(p=c.key * 2**32 + c.a_lo, q=c.key * 2**32 + c.a_hi)
					.join_where(r.with_columns(u=c.key * 2**32 + c.b_lo, v=c.key * 2**32 + c.b_hi).drop("key"), c.p < c.v, c.q > c.u)
					.drop("p", "q", "u", "v")`),
				duckDB(`SELECT l.*, r.* EXCLUDE (key) FROM l JOIN r
					ON (l.key << 32) + a_lo < (r.key << 32) + b_hi AND (r.key << 32) + b_lo < (l.key << 32) + a_hi`),
			},
		},
		{
			title: "inequalities", left: "east", right: "west", n: 1_000_000,
			integers: []string{"east_time", "east_cost", "west_time", "west_cost"},
			args:     []string{"join", "--where", "l.east_time > r.west_time and l.east_cost < r.west_cost"},
			peers: []peer{
				polars(`l.join_where(r, c.east_time > c.west_time, c.east_cost < c.west_cost)`),
				duckDB(`FROM l JOIN r ON east_time > west_time AND east_cost < west_cost`),
			},
		},
		{
			title: "key-and-filter", left: "orders", right: "customers", n: 4_000_000,
			integers: []string{"key"}, doubles: []string{"amount", "credit"},
			args: []string{"join", "--on", "key", "--where", "l.amount < r.credit"},
			peers: []peer{
				polars(`l.join(r, on="key").filter(c.amount < c.credit)`),
				duckDB(`FROM l JOIN r USING (key) WHERE amount < credit`),
			},
		},
		{
			// Written with OR, both peers would test every pair.
			title: "or", left: "people_left", right: "people_right", n: 2_000_000,
			integers: []string{"left_phone", "right_phone"}, equalityOnly: true,
			args: []string{"join", "--where", "l.left_email = r.right_email or l.left_phone = r.right_phone"},
			peers: []peer{
				polars(`pl.concat([
					l.join(r, left_on="left_email", right_on="right_email", coalesce=False),
					l.join(r, left_on="left_phone", right_on="right_phone", coalesce=False).filter(c.left_email != c.right_email)])`),
				duckDB(`FROM l JOIN r ON left_email = right_email
					UNION ALL FROM l JOIN r ON left_phone = right_phone AND left_email <> right_email`),
			},
		},
		asOf("asof-sorted", 4_000_000, "trades", "quotes", `l.set_sorted("traded").join_asof(r.set_sorted("quoted")`),
		asOf("asof-unsorted", 3_000_000, "shuffled_trades", "shuffled_quotes", `l.sort("traded").join_asof(r.sort("quoted")`),
	}
	fuzzy := workload{
		title: "fuzzy", left: "misspelled", right: "names", n: 20_000, slowPeers: true,
		args: []string{"join", "--nearest", "levenshtein(l.typed, r.name)"},
		// Polars has no edit distance. The low bits break ties in right order.
		peers: []peer{duckDB(`SELECT l.*, r.* FROM (
				SELECT line, min((levenshtein(typed, name) << 32) + entry) & 4294967295 AS entry FROM l, r GROUP BY line
			) JOIN l USING (line) JOIN r USING (entry)`)},
	}
	return slices.Concat(
		over(parquetToParquet, 2, conditions...),
		over(csvToCSV, 2, conditions...),
		over(csvToCSV, 2, fuzzy),
	)
}

// asOf finds each trade's latest quote. Polars needs both sides in order, so its call starts differently.
func asOf(title string, n int, trades, quotes, polarsCall string) workload {
	return workload{
		title: title, left: trades, right: quotes, n: n,
		integers: []string{"traded", "quoted"},
		args:     []string{"join", "--on", "symbol", "--how", "left", "--asof", "l.traded >= r.quoted"},
		peers: []peer{
			polars(polarsCall + `, left_on="traded", right_on="quoted", by="symbol", check_sortedness=False)`),
			duckDB(`SELECT l.*, quoted, bid FROM l ASOF LEFT JOIN r ON l.symbol = r.symbol AND traded >= quoted`),
		},
	}
}
