"""GeoJSON's geometries, which Shapely and other libraries also give as `__geo_interface__`."""

from collections.abc import Iterator, Mapping
from typing import Any

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.chain import chain
from shapekin._io.support.curves import as_points, ends_meet, with_area
from shapekin._io.support.items import BrokenItem, OtherItem, ShapeItem, parse_item
from shapekin._shape.shape import Shape

Geometry = Mapping[str, Any]


def contours_of(geometry: Geometry | None, closed: bool | None = None) -> ShapeItem | str:
    """Its polygons or, if it has none, its lines. `closed` concerns only lines."""
    if geometry is None:
        return "it has no geometry"
    curves = list(_curves(geometry))
    if rings := [points for points, is_ring in curves if is_ring]:
        return ShapeItem(with_area(rings))
    if not curves:
        is_point = geometry["type"].endswith("Point")
        return "it is a point, not an outline" if is_point else "its geometry is empty"
    lines = [points for points, _ in curves]
    if len(lines) > 1:
        lines = [part.points for part in chain(lines, max_gap=0)]
    return ShapeItem(lines, all(map(ends_meet, lines)) if closed is None else closed)


def _curves(geometry: Geometry) -> Iterator[tuple[Points, bool]]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from _curves(member)
        return
    coordinates = geometry["coordinates"]
    match kind:
        case "Point" | "MultiPoint":
            curves = []
        case "LineString" | "LinearRing":
            curves = [coordinates]
        case "Polygon" | "MultiLineString":
            curves = coordinates
        case "MultiPolygon":
            curves = [ring for polygon in coordinates for ring in polygon]
        case _:
            raise ShapeError(f"{kind!r} is not a type of geometry")
    yield from ((as_points(curve), "String" not in kind) for curve in curves if len(curve))


def geometry_shape(value: Geometry) -> Shape:
    """A geometry or feature in memory. Its coordinates are taken as they are."""
    item = parse_item(None, _single_feature, value)
    if isinstance(item, BrokenItem | OtherItem):
        raise ShapeError(f"the geometry is not a shape: {item.reason}")
    return Shape.from_contours(item.contours, item.closed, metadata=item.metadata)


def _single_feature(value: Geometry) -> ShapeItem | str:
    if value["type"] == "FeatureCollection":
        if (count := len(value["features"])) != 1:
            return (
                f"it holds {count} features, and one was expected. Pass its geometries one by one"
            )
        value = value["features"][0]
    found = contours_of(value["geometry"] if value["type"] == "Feature" else value)
    if isinstance(found, ShapeItem):
        found.metadata = coerced_json(value.get("properties") or {})
    return found
