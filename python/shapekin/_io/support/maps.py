"""Features on the Earth, laid flat without distortion."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from shapekin._base.batches import sized_batches
from shapekin._base.messages import Message, Option
from shapekin._base.polylines import steps
from shapekin._base.types import Bools, Points
from shapekin._io.support.crs import CoordinateSystem
from shapekin._io.support.georeference import Georeference, split_points
from shapekin._io.support.items import BrokenItem, Item, Items, ShapeItem
from shapekin._io.support.projection import project
from shapekin._io.support.seam import healed, on_seam, unwrapped

# The greatest longitude and latitude. Some maps count longitude from 0 to 360, and some overshoot
# by a rounding error.
MAX_DEGREES = (360.01, 90.01)
# Edges are straight in degrees, so longer ones than this are divided before they are projected.
# A higher value cuts corners off a border that follows a parallel, and a lower one adds points.
LONGEST_EDGE_DEGREES = 1.0

NOT_DEGREES = Message(
    "its coordinates are not longitude and latitude. Pass ", Option("geographic", False)
)


def could_be_degrees(contours: Iterable[Points]) -> bool:
    batches = sized_batches(contours, lambda points: points.nbytes)
    return all(_in_range(np.concatenate(batch)).all() for batch in batches)


def lay_flat(items: Iterable[Item], system: CoordinateSystem) -> Items:
    """One item for each of `items`, with every shape given its units and its georeference."""
    georeference = str(Georeference(system.name)) if system.name else None
    for batch in sized_batches(items, _bytes_of):
        shapes = [item for item in batch if isinstance(item, ShapeItem)]
        if system.geographic and shapes:
            outcomes = iter(_projected(shapes, system))
            yield from (next(outcomes) if isinstance(item, ShapeItem) else item for item in batch)
            continue
        for shape in shapes:
            shape.y_axis = "up"
            shape.units = system.units
            shape.georeference = georeference
        yield from batch


def _bytes_of(item: Item) -> int:
    return sum(points.nbytes for points in item.contours) if isinstance(item, ShapeItem) else 0


def _projected(shapes: list[ShapeItem], system: CoordinateSystem) -> list[Item]:
    """The shapes, each projected about its own centre, or the reason why one cannot be."""
    counts = np.array([sum(map(len, shape.contours)) for shape in shapes])
    starts = np.cumsum(counts) - counts
    degrees = np.concatenate([points for shape in shapes for points in shape.contours])
    if system.to_degrees is not None:
        degrees = system.to_degrees(degrees)
        _replace_points(shapes, degrees)

    in_range = _in_range(degrees)
    is_usable = np.logical_and.reduceat(in_range, starts)
    # Nearly all features are small and far from the seam, so those that are not are picked out.
    is_awkward = _awkward_points(shapes, np.where(in_range[:, None], degrees, 0))
    for position in np.flatnonzero(is_usable & np.logical_or.reduceat(is_awkward, starts)):
        shape = shapes[position]
        shape.contours = [
            _with_short_edges(points) for points in healed(shape.contours, shape.closed)
        ]

    usable = [shapes[position] for position in np.flatnonzero(is_usable)]
    if usable:
        points, centres = project([shape.contours for shape in usable], system.ellipsoid)
        _replace_points(usable, points)
        for shape, centre in zip(usable, centres.tolist(), strict=True):
            shape.y_axis = "up"
            shape.units = "m"
            shape.georeference = str(Georeference(system.name, centre)) if system.name else None
    return [
        shape if is_good else BrokenItem(shape.id, NOT_DEGREES)
        for shape, is_good in zip(shapes, is_usable, strict=True)
    ]


def _awkward_points(shapes: Sequence[ShapeItem], degrees: Points) -> Bools:
    """The points that end a long edge, lie on the seam, or end a contour away from its start."""
    counts = np.array([len(points) for shape in shapes for points in shape.contours])
    firsts = np.cumsum(counts) - counts
    lasts = firsts + counts - 1
    is_awkward: Bools = np.concatenate([[False], steps(degrees) > LONGEST_EDGE_DEGREES])
    is_awkward[firsts] = False
    is_awkward[lasts] |= (degrees[lasts] != degrees[firsts]).any(axis=1)
    return is_awkward | on_seam(degrees)


def _replace_points(shapes: Sequence[ShapeItem], points: Points) -> None:
    counts = [len(contour) for shape in shapes for contour in shape.contours]
    contours = iter(split_points(points, counts))
    for shape in shapes:
        shape.contours = list(islice(contours, len(shape.contours)))


def _in_range(degrees: Points) -> Bools:
    longitudes, latitudes = np.abs(degrees).T
    in_range: Bools = (longitudes <= MAX_DEGREES[0]) & (latitudes <= MAX_DEGREES[1])
    return in_range


def _with_short_edges(points: Points) -> Points:
    """The contour with its long edges divided. An edge takes the shorter way round the Earth."""
    if len(points) < 2 or steps(points).max() <= LONGEST_EDGE_DEGREES:
        return points
    return divided(unwrapped(points), LONGEST_EDGE_DEGREES)


def divided(points: Points, longest_edge: float) -> Points:
    """The contour with each edge that is too long cut into equal parts."""
    # The rounding keeps an edge that was divided once, and then written, from being halved.
    divisions = np.ceil((steps(points) / longest_edge).round(6)).clip(1)
    old_numbers = np.concatenate([[0], np.cumsum(divisions)])
    new_numbers = np.arange(old_numbers[-1] + 1)
    return np.column_stack([np.interp(new_numbers, old_numbers, axis) for axis in points.T])
