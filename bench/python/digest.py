"""Prints a result's row count and a checksum that ignores row order: digest.py PATH [KIND...].

Columns count by position, since engines name repeated ones differently. Values
count, not their spelling or storage: given the kinds of column found in one
result, another is read as the same kinds.
"""

import json
import os
import sys

import polars as pl

TYPES = {"integer": pl.Int64, "double": pl.Float64, "text": pl.String, "bytes": pl.Binary}
SAMPLE_ROWS = 10_000


def scan_csv(path, kinds):
    if kinds:
        return pl.scan_csv(path, schema={f"column{i}": TYPES[kind] for i, kind in enumerate(kinds)})
    return pl.scan_csv(path, infer_schema_length=SAMPLE_ROWS)


def scan_sheet(path, kinds):
    import pandas

    return pl.from_pandas(pandas.read_excel(path)).lazy()


def scan_features(path, kinds):
    import geopandas

    frame = geopandas.read_parquet(path) if path.endswith(".parquet") else geopandas.read_file(path)
    return pl.from_pandas(frame.to_wkb()).lazy()


SCANNERS = {
    "csv": scan_csv,
    "parquet": lambda path, kinds: pl.scan_parquet(path),
    "arrows": lambda path, kinds: pl.read_ipc_stream(path).lazy(),
    "jsonl": lambda path, kinds: pl.scan_ndjson(path, infer_schema_length=SAMPLE_ROWS),
    "xlsx": scan_sheet,
    "geo.parquet": scan_features,
    "geojson": scan_features,
    "gpkg": scan_features,
}


def kind_of(dtype):
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "double"
    if dtype == pl.List:
        return "list"
    return "bytes" if dtype == pl.Binary else "text"


def comparable(column, dtype, kind):
    if kind == "list":
        return column.list.eval(pl.element().hash() // 2**16).list.sum()
    if dtype.is_decimal():  # Text gives the nearest double; scaling the digits may not.
        column = column.cast(pl.String)
    if kind == "integer" and dtype.is_float():  # A cast alone would hide a fraction.
        column = pl.when(column == column.floor()).then(column)
    return column.cast(TYPES[kind])


def main(path, *kinds):
    frame = SCANNERS[os.path.basename(path).split(".", 1)[1]](path, kinds)
    dtypes = frame.collect_schema().dtypes()
    kinds = kinds or [kind_of(dtype) for dtype in dtypes]
    if len(kinds) != len(dtypes):
        sys.exit(f"{len(dtypes)} columns where the peer has {len(kinds)}")
    columns = [comparable(pl.nth(i), *pair).alias(str(i)) for i, pair in enumerate(zip(dtypes, kinds))]
    rows = checksum = 0
    for batch in frame.select(columns).collect_batches(maintain_order=False):
        rows += len(batch)
        checksum += batch.hash_rows().sum()
    print(json.dumps({"rows": rows, "checksum": f"{checksum % 2**64:016x}", "kinds": kinds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
