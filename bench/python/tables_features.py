"""Tables with geometry, on a square that grows with N."""

import geopandas
import numpy as np
import polars as pl
import shapely

from dice import label
from tables_shapes import orders


def features(columns, geometry, crs="EPSG:3857"):
    return geopandas.GeoDataFrame(pl.DataFrame(columns).to_pandas(), geometry=geometry, crs=crs)


def scatter(n, dice, rows):
    return dice.uniform(0, 100 * n**0.5, (rows, 2)).round(3)


def rings(centres, radius, corners, dice):
    """Star-shaped polygons, concave but never crossing themselves."""
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    reach = dice.uniform(0.6 * radius, radius, (len(centres), corners, 1))
    outline = centres[:, None, :] + reach * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return shapely.polygons(outline.round(6))


def points(n, dice):
    return features({"point": np.arange(n), "level": dice.amounts(n)}, shapely.points(scatter(n, dice, n)))


def stations(n, dice):
    rows = n // 10
    return features({"station": label(np.arange(rows), "s")}, shapely.points(scatter(n, dice, rows)))


def zones(n, dice):
    rows = n // 200
    return features({"zone": label(np.arange(rows), "z")}, rings(scatter(n, dice, rows), 1000, 64, dice))


def parcels(n, dice):
    centres = dice.uniform((5, 45), (15, 55), (n, 2))
    return features(orders(n, dice), rings(centres, 0.001, 8, dice), "EPSG:4326")
