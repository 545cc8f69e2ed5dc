"""Shapefiles and GeoPackages: one shape per feature."""

from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile

import pyogrio
import pyogrio.raw
import shapely

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._io.support.crs import named_system, stated_system
from shapekin._io.support.features import fit_degrees, map_items
from shapekin._io.support.geometry import shapely_features
from shapekin._io.support.items import Items, OtherItem
from shapekin._io.support.options import ReadOptions

SIGNATURES = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3\0"}


def read(path: Path, options: ReadOptions) -> Items:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        _check_signature(file, suffix)
    if suffix == ".shp" and not any(path.with_suffix(end).exists() for end in (".shx", ".SHX")):
        raise ShapeError(f"{path.stem}.shx is missing. A Shapefile needs it in the same folder")
    # pyogrio takes "!" to mean an archive, except in a path that is already one of GDAL's own.
    source = f"/vsisubfile/0,{path}" if "!" in str(path) else str(path)
    layers = pyogrio.list_layers(source).tolist()
    spatial = sum(kind is not None for _, kind in layers)
    for name, kind in layers:
        if kind is None:
            yield OtherItem(name, "it is a table without geometry")
        else:
            yield from _read_layer(source, name, spatial > 1, options)


def read_archive(archive: ZipFile, names: list[str], options: ReadOptions) -> Items:
    for name in names:
        with archive.open(name) as file:
            _check_signature(file, ".shp")
        source = f"/vsizip/{{{archive.filename}}}/{name}"
        yield from _read_layer(source, PurePosixPath(name).stem, len(names) > 1, options)


def _check_signature(file: IO[bytes], suffix: str) -> None:
    """GDAL goes by content, and some of its other formats refer to further files or to servers."""
    if not file.read(16).startswith(SIGNATURES[suffix]):
        raise ShapeError(f"it is not a {'Shapefile' if suffix == '.shp' else 'GeoPackage'}")


def _read_layer(source: str, layer: str, one_of_several: bool, options: ReadOptions) -> Items:
    if not options.wants_layer(layer):
        yield OtherItem(layer, "the layer was not asked for")
        return
    facts, ids, geometries, columns = pyogrio.raw.read(
        source, layer=layer, force_2d=True, return_fids=True, datetime_as_string=True
    )
    fields = {name: column.tolist() for name, column in zip(facts["fields"], columns, strict=True)}
    names = [f"{layer}.{id}" if one_of_several else str(id) for id in ids.tolist()]
    metadata = [
        {"layer": layer} | {name: values[row] for name, values in fields.items()}
        for row in range(len(ids))
    ]
    records = shapely_features(shapely.from_wkb(geometries, on_invalid="fix"), names, metadata)
    if options.geographic is not None:
        system = stated_system(options.geographic)
    elif facts["crs"] and "Undefined" not in facts["crs"]:
        system = named_system(facts["crs"])
    elif fit_degrees(records):
        raise ShapeError(
            "it names no coordinate system (is the .prj file missing?). Pass ",
            Option("geographic", True),
            " if it holds longitude and latitude, else ",
            Option("geographic", False),
        )
    else:
        system = stated_system(False)
    yield from map_items(records, system, options.closed)
