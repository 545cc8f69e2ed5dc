"""Writing GeoJSON: shapes from a map in longitude and latitude, and others as they are."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from shapekin._base.batches import sized_batches
from shapekin._base.errors import ShapeError
from shapekin._base.polylines import steps
from shapekin._base.types import Points
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.crs import PLANE_NAME
from shapekin._io.support.georeference import Georeference, georeference_of, on_earth
from shapekin._io.support.maps import divided
from shapekin._io.support.seam import WRITTEN_DECIMALS, cut_curve, cut_polygon, is_clear_of_seam
from shapekin._io.support.written import NOTE_NAME, frame_note
from shapekin._shape.nesting import (
    Polygon,
    closed_ring,
    curves_as_geojson,
    polygons_as_geojson,
    polygons_of,
)
from shapekin._shape.shape import Shape

# An edge that is straight on a projected map is curved in degrees, so one that is longer than this,
# in the map's metres or feet, is divided. At this length it strays by a few metres at most. A lower
# value adds points to more shapes.
LONGEST_PROJECTED_EDGE = 10_000.0
# No map of the Earth reaches this far, in metres or feet.
MAX_MAP_COORDINATE = 1e9

Geometry = dict[str, Any]


def write(path: Path, shapes: Sequence[Shape]) -> None:
    """Write a feature for each shape, with its key as the id and its metadata as the properties."""
    placed = next((shape for shape in shapes if shape._georeference is not None), None)
    unplaced = next((shape for shape in shapes if shape._georeference is None), None)
    if placed is not None and unplaced is not None:
        raise ShapeError(
            f"{placed.key!r} has a place on the Earth and {unplaced.key!r} has none, and a GeoJSON "
            "file cannot hold both kinds. Write each kind to a file of its own, or all to CSV"
        )
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write('{"type":"FeatureCollection",')
        if unplaced is not None:
            # Without a CRS, any program would take the coordinates for degrees.
            file.write(f'"crs":{_json({"type": "name", "properties": {"name": PLANE_NAME}})},')
        file.write('"features":[')
        separator = "\n"
        for batch in sized_batches(shapes, lambda shape: len(shape._packed)):
            for feature in _plane_features(batch) if placed is None else _map_features(batch):
                file.write(separator + _json(feature))
                separator = ",\n"
        file.write("\n]}\n")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _feature(shape: Shape, geometry: Geometry, note: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "Feature",
        "id": coerced_json(shape.key),
        "properties": coerced_json(shape.metadata),
        NOTE_NAME: {"closed": shape.closed} | note,
        "geometry": geometry,
    }


def _plane_features(shapes: list[Shape]) -> Iterator[dict[str, Any]]:
    return (_feature(shape, shape.__geo_interface__, frame_note(shape)) for shape in shapes)


def _map_features(shapes: list[Shape]) -> Iterator[dict[str, Any]]:
    georeferences = [georeference_of(shape) for shape in shapes]
    # Holes are told from pieces while the shape is flat. An open curve is a group of one contour.
    grouped = [
        [[outline, *holes] for outline, holes in polygons_of(shape.contours)]
        if shape.closed
        else [[points] for points in shape.contours]
        for shape in shapes
    ]
    contours = []
    places = []
    for shape, georeference, groups in zip(shapes, georeferences, grouped, strict=True):
        for points in (points for group in groups for points in group):
            contours.append(_with_short_edges(points, shape.closed, georeference))
            places.append(georeference)

    degrees = iter(on_earth(contours, places))
    for shape, georeference, groups in zip(shapes, georeferences, grouped, strict=True):
        placed = [list(islice(degrees, len(group))) for group in groups]
        note = {}
        if georeference.centre is None:
            note = frame_note(shape) | {"crs": georeference.crs}
            del note["georeference"]
        yield _feature(shape, _geometry(shape, placed), note)


def _with_short_edges(points: Points, closed: bool, georeference: Georeference) -> Points:
    """The edges of a shape that was projected from degrees were divided then."""
    path = closed_ring(points) if closed else points
    if (
        georeference.centre is None
        and LONGEST_PROJECTED_EDGE < steps(path).max() < MAX_MAP_COORDINATE
    ):
        return divided(path, LONGEST_PROJECTED_EDGE)
    return path


def _geometry(shape: Shape, groups: list[list[Points]]) -> Geometry:
    if not all(np.isfinite(points).all() for group in groups for points in group):
        raise ShapeError(f"{shape.key!r} lies outside the map of its coordinate system")
    groups = [[points.round(WRITTEN_DECIMALS) for points in group] for group in groups]
    if not shape.closed:
        return curves_as_geojson([piece for (points,) in groups for piece in cut_curve(points)])
    polygons = []
    for outline, *holes in groups:
        polygon = Polygon(outline, holes)
        polygons += [polygon] if is_clear_of_seam(outline) else cut_polygon(polygon)
    return polygons_as_geojson(polygons)
