"""Writes the tables from PROJ's database. Needs pyproj and the zstd command."""

import json
import subprocess

import pyproj
from pyproj.database import query_crs_info

COMMONEST = ["EPSG:4326", "EPSG:3857", "EPSG:4269", "EPSG:4258", "EPSG:4979"]
KINDS = ["GEOGRAPHIC_2D_CRS", "GEOGRAPHIC_3D_CRS", "PROJECTED_CRS", "COMPOUND_CRS"]
DESCRIPTIVE = ["scope", "area", "bbox", "usages", "remarks"]


def systems():
    found = [info for authority in ("EPSG", "ESRI") for info in query_crs_info(authority, KINDS, allow_deprecated=True)]
    found.sort(key=lambda info: (info.deprecated, info.auth_name, KINDS.index(info.type.name), int(info.code)))
    for code in dict.fromkeys(COMMONEST + [f"{info.auth_name}:{info.code}" for info in found]):
        yield code, pyproj.CRS(code)


def esri(crs):
    try:
        return crs.to_2d().to_wkt("WKT1_ESRI") if not crs.is_compound else crs.to_wkt("WKT1_ESRI")
    except pyproj.exceptions.CRSError:
        return None


def projjson(crs):
    return json.dumps({key: value for key, value in crs.to_json_dict().items() if key not in DESCRIPTIVE}, separators=(",", ":"))


everything = list(systems())
for name, spell in ("esri.zst", esri), ("projjson.zst", projjson):
    lines = "".join(f"{code}\t{text}\n" for code, crs in everything if (text := spell(crs)))
    subprocess.run(["zstd", "-q", "-f", "-15", "--zstd=wlog=20", "-o", name], input=lines.encode(), check=True)
