"""Features on the Earth, laid flat without distortion."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from shapekin._base.batches import sized_batches
from shapekin._base.messages import Message, Option
from shapekin._base.types import Bools, Points
from shapekin._io.support.chain import chain
from shapekin._io.support.crs import CoordinateSystem
from shapekin._io.support.curves import steps
from shapekin._io.support.georeference import Georeference, split_points
from shapekin._io.support.items import BrokenItem, Item, Items, ShapeItem
from shapekin._io.support.projection import project

# The greatest longitude and latitude. Some maps count longitude from 0 to 360, and some overshoot
# by a rounding error.
MAX_DEGREES = (360.01, 90.01)
# Edges are straight in degrees, so longer ones than this are divided before they are projected.
# A higher value cuts corners off a border that follows a parallel, and a lower one adds points.
LONGEST_EDGE_DEGREES = 1.0
# A point this close to the antimeridian or a pole lies on it. A lower value misses the maps that
# stop at 179.9999, and a higher one joins what only comes near.
SEAM_DEGREES = 1e-4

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

    # Nearly all features are small and far from the seam, so those that are not are picked out.
    in_range = _in_range(degrees)
    degrees = np.where(in_range[:, None], degrees, 0)
    ends_long_edge = np.concatenate([[False], steps(degrees) > LONGEST_EDGE_DEGREES])
    ends_long_edge[starts] = False
    needs_care = np.logical_or.reduceat(ends_long_edge | _on_seam(degrees), starts)
    needs_care |= (degrees[starts] != degrees[starts + counts - 1]).any(axis=1)
    is_usable = np.logical_and.reduceat(in_range, starts)
    for position in np.flatnonzero(needs_care & is_usable):
        shape = shapes[position]
        contours = shape.contours
        if shape.closed:
            contours = _heal_seam([closed_ring(points) for points in contours])
        shape.contours = [_divided(points) for points in contours]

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


def _replace_points(shapes: Sequence[ShapeItem], points: Points) -> None:
    counts = [len(contour) for shape in shapes for contour in shape.contours]
    contours = iter(split_points(points, counts))
    for shape in shapes:
        shape.contours = list(islice(contours, len(shape.contours)))


def _in_range(degrees: Points) -> Bools:
    longitudes, latitudes = np.abs(degrees).T
    in_range: Bools = (longitudes <= MAX_DEGREES[0]) & (latitudes <= MAX_DEGREES[1])
    return in_range


def _on_seam(degrees: Points) -> Bools:
    longitudes, latitudes = np.abs(degrees).T
    on_seam: Bools = np.minimum(abs(longitudes - 180), abs(latitudes - 90)) < SEAM_DEGREES
    return on_seam


def closed_ring(points: Points) -> Points:
    """The ring with its first point repeated at its end, as maps write it."""
    is_repeated = points[0, 0] == points[-1, 0] and points[0, 1] == points[-1, 1]
    return points if is_repeated else np.concatenate([points, points[:1]])


def _divided(points: Points) -> Points:
    """The contour with its long edges divided. An edge takes the shorter way round the Earth."""
    if len(points) < 2 or steps(points).max() <= LONGEST_EDGE_DEGREES:
        return points
    points = np.column_stack([np.unwrap(points[:, 0], period=360), points[:, 1]])
    # The rounding keeps an edge that was divided once, and then written, from being halved.
    divisions = np.ceil((steps(points) / LONGEST_EDGE_DEGREES).round(6)).clip(1)
    old_numbers = np.concatenate([[0], np.cumsum(divisions)])
    new_numbers = np.arange(old_numbers[-1] + 1)
    return np.column_stack([np.interp(new_numbers, old_numbers, axis) for axis in points.T])


def _heal_seam(rings: list[Points]) -> list[Points]:
    """Join again what a flat map cut apart along the antimeridian or at a pole."""
    whole = []
    pieces = []
    for ring in rings:
        on_seam = _on_seam(ring)
        cuts = np.flatnonzero(on_seam[1:] & on_seam[:-1]) + 1
        if len(cuts):
            pieces += [piece for piece in np.split(ring, cuts) if len(piece) > 1]
        else:
            whole.append(ring)
    if not pieces:
        return rings
    pieces = [np.column_stack([piece[:, 0] % 360, piece[:, 1]]) for piece in pieces]
    healed = chain(pieces, max_gap=2 * SEAM_DEGREES)
    if not all(part.closed for part in healed):
        return rings
    return whole + [closed_ring(part.points) for part in healed]
