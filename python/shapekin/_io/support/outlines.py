"""A bare list of points as an item, for the formats that say nothing more about it."""

from shapekin._base.types import Metadata, Points
from shapekin._io.support.curves import decide_closed
from shapekin._io.support.items import ShapeItem


def outline_item(points: Points, closed: bool | None, metadata: Metadata) -> ShapeItem | str:
    """The shape of these points, or the reason why they make none."""
    if not len(points):
        return "it has no points"
    if (points == points[0]).all():
        return "it is a single point, not an outline"
    if closed is not False and len(points) == 2:
        return "it has only two points, which enclose no area"
    return ShapeItem([points], decide_closed([points], closed), metadata=metadata)
