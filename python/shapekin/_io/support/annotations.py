"""What the annotation formats share: from polygons and lines on a picture to an item.

The coordinates are pixels, with y pointing down.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from shapekin._base.types import Integers, Metadata, Points
from shapekin._io.support.curves import LARGEST_NUMBER, ellipse
from shapekin._io.support.items import ShapeItem
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.regions import Polygon, region_rings

# A region may reach this many pixels beyond its picture without being cut. Less would cut polygons
# for their rounding alone; more would keep area that no mask of the picture has.
BORDER_TOLERANCE = 1.0

# A ring whose area is under this share of its squared extent may be a mere line, which is for
# `region_rings` to judge. Lower would pass rings that it drops; higher sends it more.
SLIVER_AREA = 1e-5

BOX_REASON = "it is a bounding box, not an outline"


class PictureSize(NamedTuple):
    width: float
    height: float

    def holds(self, left: float, top: float, right: float, bottom: float) -> bool:
        """Whether a bounding box lies within the picture, give or take the tolerance."""
        return max(-left, -top, right - self.width, bottom - self.height) <= BORDER_TOLERANCE


class SimpleRing(NamedTuple):
    """A ring that encloses something and does not touch itself, with its bounding box."""

    points: Points
    # Its left, top, right and bottom.
    box: list[float]


def stated_size(width: Any, height: Any) -> PictureSize | None:
    """The size that a file gives a picture. Converters write 0, 1 or null for an unknown one."""
    try:
        size = PictureSize(float(width), float(height))
    except (OverflowError, TypeError, ValueError):
        return None
    return size if 1 < size.width < LARGEST_NUMBER and 1 < size.height < LARGEST_NUMBER else None


def region_item(
    polygons: Sequence[Polygon], facts: Metadata, size: PictureSize | None = None
) -> ShapeItem | str:
    """All that the polygons cover within the picture, or the reason why that is nothing."""
    rings = region_rings(polygons)
    if not rings:
        if not any(polygons):
            return "its mask is empty"
        return "it encloses nothing: an outline needs three points that are not in line"
    points = np.concatenate(rings)
    if size and not size.holds(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()):
        rings = region_rings([rings], minus=[_surroundings(rings, size)])
        if not rings:
            return f"it lies outside its picture of {size.width:g} x {size.height:g} pixels"
    return rings_item(rings, facts)


def simple_rings(points: Points, counts: Integers) -> list[SimpleRing | None]:
    """Of many rings, given end to end, each that `region_rings` would leave as it is.

    This is several times faster than asking it about each ring. A ring has at least three points.
    """
    rings = shapely.linearrings(points, indices=np.repeat(np.arange(len(counts)), counts))
    boxes = shapely.bounds(rings)
    squared_extents = ((boxes[:, 2:] - boxes[:, :2]) ** 2).sum(axis=1)
    has_area = shapely.area(shapely.polygons(rings)) > SLIVER_AREA * squared_extents
    are_simple = has_area & shapely.is_simple(rings)
    stops = np.cumsum(counts)
    spans = zip((stops - counts).tolist(), stops.tolist(), strict=True)
    return [
        SimpleRing(points[start:stop], box) if is_simple else None
        for (start, stop), box, is_simple in zip(spans, boxes.tolist(), are_simple, strict=True)
    ]


def rings_item(rings: Sequence[Points], facts: Metadata) -> ShapeItem | str:
    """The item for rings that need no repair, such as those traced from one mask."""
    if not rings:
        return "its mask is empty"
    return ShapeItem(rings, metadata=_without_blanks(facts), y_axis="down")


def line_item(lines: Sequence[Points], facts: Metadata, options: ReadOptions) -> ShapeItem | str:
    """Open curves, unless the user asked to close them."""
    if options.closed:
        return region_item([[line] for line in lines], facts)
    lines = [line for line in lines if (line != line[:1]).any()]
    if not lines:
        return "it has no length: a line needs two different points"
    return ShapeItem(lines, closed=False, metadata=_without_blanks(facts), y_axis="down")


def with_attributes(facts: Metadata, attributes: Mapping[str, Any]) -> Metadata:
    """A format's own facts and the user's attributes, which are renamed if a name is taken."""
    facts = _without_blanks(facts)
    return facts | {
        f"original_{name}" if name in facts else name: value for name, value in attributes.items()
    }


def turned_ellipse(centre: ArrayLike, radii: ArrayLike, radians: float) -> Points:
    """An ellipse that is turned about its centre, clockwise as the picture is seen."""
    cos, sin = np.cos(radians), np.sin(radians)
    points: Points = ellipse((0, 0), radii) @ np.array([[cos, sin], [-sin, cos]]) + centre
    return points


def _without_blanks(facts: Metadata) -> Metadata:
    """The facts without None and empty text, lists and objects. Zero and False stay."""
    return {name: value for name, value in facts.items() if value or value == 0}


def _surroundings(rings: Sequence[Points], size: PictureSize) -> Polygon:
    """A square that holds the rings and the picture, with the picture as its hole."""
    unit_square = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
    reach = 2 * max(*size, *(np.abs(ring).max() for ring in rings))
    return [(2 * unit_square - 1) * reach, unit_square * size]
