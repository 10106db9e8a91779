package main

import "slices"

func shapeRows() []row {
	shapes := []workload{
		equiJoin("sparse-keys", 4_000_000, "sparse_left", "sparse_right", "inner", "key").comparing("key"),
		equiJoin("long-keys", 3_000_000, "uuid_left", "uuid_right", "inner", "key"),
		equiJoin("three-keys", 4_000_000, "compound_left", "compound_right", "inner", "store,day,sku").comparing("store", "day"),
		equiJoin("zipf-keys", 2_000_000, "zipf_left", "zipf_right", "inner", "key").comparing("key"),
		equiJoin("missing-keys", 4_000_000, "missing_left", "missing_right", "left", "key").comparing("key"),
		equiJoin("tiny-left", dbN, "tiny", "x", "inner", "id3").comparing("id3"),
		equiJoin("wide-quoted", 200_000, "wide_left", "wide_right", "inner", "key"),
		equiJoin("full", 4_000_000, "orders", "customers", "full", "key").comparing("key"),
		equiJoin("semi", 8_000_000, "orders", "customers", "semi", "key").comparing("key"),
		equiJoin("anti", 8_000_000, "orders", "customers", "anti", "key").comparing("key"),
	}
	return slices.Concat(
		over(csvToCSV, 3, shapes...),
		over(parquetToParquet, 2, shapes...),
		over(inMemory, 2, shapes...),
	)
}
