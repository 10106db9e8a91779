"""Prints the peers' versions."""

from importlib.metadata import version

print(", ".join(f"{name} {version(name)}" for name in ["Polars", "DuckDB", "pandas", "GeoPandas"]))
