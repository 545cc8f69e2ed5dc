"""All the shapes of a file, joined into one."""

from dataclasses import replace

import shapely

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.crs import DEGREES
from shapekin._io.support.georeference import Georeference, on_earth
from shapekin._io.support.items import BrokenItem, Item, ShapeItem
from shapekin._io.support.maps import lay_flat
from shapekin._io.support.regions import region_rings
from shapekin._shape.nesting import closed_ring
from shapekin._shape.shape import Shape

# Degrees that come back from a projection are rounded to this many decimals, which is about a
# millimetre. With more, a border that two features share comes back as two, with slivers between.
DEGREE_DECIMALS = 8


def as_one_shape(items: list[Item], nested_are_holes: bool = False) -> list[Item]:
    """One shape in place of all the shapes, and then the other items.

    Outlines become the region that any of them covers. With `nested_are_holes`, an outline that
    lies wholly inside another is a hole in it.
    """
    if sum(isinstance(item, ShapeItem) for item in items) < 2:
        return items
    shapes = []
    others: list[Item] = []
    for position, item in enumerate(items, 1):
        item = _checked(item)
        if isinstance(item, ShapeItem):
            shapes.append(item)
        else:
            others.append(item._replace(id=item.id or str(position)))
    if not shapes:
        return others
    if len({(shape.units, shape.y_axis) for shape in shapes}) > 1:
        raise ShapeError("its shapes are in different units, so they cannot be made one shape")

    places = {shape.georeference for shape in shapes}
    if len(places) == 1:
        return [_joined(shapes, nested_are_holes), *others]
    if None in places:
        raise ShapeError("only some of its shapes lie on a map, so they cannot be made one shape")
    # Each feature was projected about its own centre, so they meet only on the Earth.
    joined = _joined([_in_degrees(shape) for shape in shapes], nested_are_holes)
    return [*lay_flat([joined], DEGREES), *others]


def _checked(item: Item) -> Item:
    """The item, or why it is broken. A broken shape must not spoil the others."""
    if isinstance(item, ShapeItem):
        try:
            Shape.from_contours(item.contours, item.closed)
        except ShapeError as error:
            return BrokenItem(item.id, error.message)
    return item


def _in_degrees(shape: ShapeItem) -> ShapeItem:
    places = [Georeference.parse(str(shape.georeference))] * len(shape.contours)
    contours = [points.round(DEGREE_DECIMALS) for points in on_earth(shape.contours, places)]
    return replace(shape, contours=contours, georeference=None)


def _joined(shapes: list[ShapeItem], nested_are_holes: bool) -> ShapeItem:
    """The joined shape, with the metadata on which all the shapes agree."""
    closed = all(shape.closed for shape in shapes)
    if closed:
        contours = _region(shapes, nested_are_holes)
    else:
        contours = [
            closed_ring(points) if shape.closed else points
            for shape in shapes
            for points in shape.contours
        ]
    first, *rest = (coerced_json(shape.metadata) for shape in shapes)
    metadata = {
        field: value
        for field, value in first.items()
        if all(other.get(field) == value for other in rest)
    }
    return replace(
        shapes[0], contours=contours, closed=closed, id=None, id_is_key=False, metadata=metadata
    )


def _region(shapes: list[ShapeItem], nested_are_holes: bool) -> list[Points]:
    if nested_are_holes:
        rings = [ring for shape in shapes for ring in shape.contours]
        if shapely.MultiLineString([closed_ring(ring) for ring in rings]).is_simple:
            return rings
    return region_rings(shape.contours for shape in shapes)
