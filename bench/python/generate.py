"""Makes one input file: generate.py SEED N PATH.

The file's name picks the table and its extension picks the writer. Every
writer is a third party's, with its default settings.
"""

import gzip
import importlib
import os
import sys

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from dice import Dice

FAMILIES = ["tables_db", "tables_shapes", "tables_conditions", "tables_features"]
QUOTED_WITH_CRLF = {"wide_left", "wide_right"}


def write_csv(frame, path, name):
    if name in QUOTED_WITH_CRLF:
        frame.write_csv(path, quote_style="always", line_terminator="\r\n")
    else:
        frame.write_csv(path)


def write_gzip(frame, path, name):
    with gzip.open(path, "wb", compresslevel=6) as file:
        file.write(frame.write_csv().encode())


def write_parquet(frame, path, name):
    table = frame.to_arrow()
    plain = [f.with_type(pa.string()) if pa.types.is_large_string(f.type) else f for f in table.schema]
    pq.write_table(table.cast(pa.schema(plain)), path)


WRITERS = {
    "csv": write_csv,
    "csv.gz": write_gzip,
    "parquet": write_parquet,
    "jsonl": lambda frame, path, name: frame.write_ndjson(path),
    "xlsx": lambda frame, path, name: frame.to_pandas().to_excel(path, index=False),
    "geo.parquet": lambda frame, path, name: frame.to_parquet(path),
    "geojson": lambda frame, path, name: frame.to_file(path, layer=name),
    "gpkg": lambda frame, path, name: frame.to_file(path, layer=name),
}


def find_table(name):
    families = map(importlib.import_module, FAMILIES)
    return next(getattr(family, name) for family in families if hasattr(family, name))


def main(seed, n, path):
    folder, file = os.path.split(path)
    name, extension = file.split(".", 1)
    table = find_table(name)(int(n), Dice(int(seed), name))
    if isinstance(table, dict):
        table = pl.DataFrame(table)
    # An interrupted run must not leave half a file under the name the cache looks for.
    partial = os.path.join(folder, f"partial-{os.getpid()}-{file}")
    WRITERS[extension](table, partial, name)
    os.replace(partial, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
