package main

import "slices"

// featureRows are the rows whose peers are GeoPandas and pandas.
func featureRows() []row {
	spatial := []workload{
		{
			title: "points-in-polygons", left: "points", right: "zones", n: 500_000,
			args: []string{"join", "--where", "st_within(l.geometry, r.geometry)", "--right-select", "zone"},
			peers: []peer{
				geoPandas("within", `l.sjoin(r, predicate="within").drop(columns="index_right")`),
				geoPandas("contains", `r.sjoin(l, predicate="contains", how="right").dropna(subset="zone")[["point", "level", "geometry", "zone"]]`),
			},
		},
		{
			title: "nearest-point", left: "points", right: "stations", n: 150_000,
			args:  []string{"join", "--nearest", "st_distance(l.geometry, r.geometry)", "--right-select", "station"},
			peers: []peer{geoPandas("", `l.sjoin_nearest(r).drop(columns="index_right")`)},
		},
	}
	appendTo := func(extension string, n int) []row {
		return over(route{label: extension, left: extension, right: "csv", out: extension}, 2, workload{
			title: "append", left: "parcels", right: "customers", n: n,
			args:  []string{"append", "--on", "key", "--columns", "name,credit"},
			peers: []peer{geoPandas("", `l.merge(r, on="key", how="left")`)},
		})
	}
	sheets := equiJoin("join", 30_000, "orders", "customers", "inner", "key")
	sheets.peers = []peer{pandas(`l.merge(r, on="key")`)}
	return slices.Concat(
		over(route{label: "geoparquet", left: "geo.parquet", right: "geo.parquet", out: "geo.parquet"}, 2, spatial...),
		appendTo("geojson", 20_000),
		appendTo("gpkg", 150_000),
		over(files("xlsx"), 2, sheets),
	)
}
