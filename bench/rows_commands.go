package main

import "slices"

// commandRows are the commands other than join, and the other text formats.
func commandRows() []row {
	commands := []workload{
		{
			title: "append", left: "orders", right: "customers", n: 4_000_000,
			integers: []string{"key"}, equalityOnly: true,
			args: []string{"append", "--on", "key", "--columns", "name"},
			peers: []peer{
				polars(`l.join(r.select("key", "name"), on="key", how="left")`),
				duckDB(`SELECT l.*, name FROM l LEFT JOIN r USING (key)`),
			},
		},
		{
			title: "update", left: "orders", right: "corrections", n: 4_000_000,
			integers: []string{"key"}, equalityOnly: true,
			args: []string{"update", "--on", "key"},
			peers: []peer{
				polars(`l.join(r, on="key", how="left").with_columns(amount=pl.coalesce("amount_right", "amount")).drop("amount_right")`),
				duckDB(`SELECT l.* REPLACE (coalesce(r.amount, l.amount) AS amount) FROM l LEFT JOIN r USING (key)`),
			},
		},
		setOperation("intersect", "semi", "INTERSECT"),
		setOperation("subtract", "anti", "EXCEPT"),
	}
	cogroup := workload{
		title: "cogroup", left: "orders", right: "customers", n: 2_000_000,
		args: []string{"cogroup", "--on", "key"},
		peers: []peer{
			polars(`l.group_by("key").agg(left=pl.struct("ticket", "item", "amount"))
				.join(r.group_by("key").agg(right=pl.struct("name", "credit")), on="key", how="full", coalesce=True)
				.with_columns(c("left", "right").fill_null([]))`),
			duckDB(`SELECT key, coalesce(a, []) AS "left", coalesce(b, []) AS "right"
				FROM (SELECT key, list(struct_pack(ticket, item, amount)) AS a FROM l GROUP BY key)
				FULL JOIN (SELECT key, list(struct_pack(name, credit)) AS b FROM r GROUP BY key) USING (key)`),
		},
	}
	return slices.Concat(
		over(csvToCSV, 2, commands...),
		over(route{label: "csv-jsonl", left: "csv", right: "csv", out: "jsonl"}, 2, cogroup),
		over(files("jsonl"), 2, equiJoin("join", 2_000_000, "orders", "customers", "inner", "key")),
		over(route{label: "gzip-csv", left: "csv.gz", right: "csv.gz", out: "csv"}, 2,
			equiJoin("join", 2_000_000, "orders", "customers", "inner", "key")),
	)
}

func setOperation(command, polarsJoin, sqlOperator string) workload {
	return workload{
		title: command, left: "visits_left", right: "visits_right", n: 4_000_000, equalityOnly: true,
		args: []string{command},
		peers: []peer{
			polars(`l.join(r, on=["visitor", "page", "seconds"], nulls_equal=True, how="` + polarsJoin + `").unique()`),
			duckDB(`FROM l ` + sqlOperator + ` FROM r`),
		},
	}
}
