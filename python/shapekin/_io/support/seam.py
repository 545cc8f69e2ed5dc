"""The seam of a flat map of the world: the antimeridian and the two poles.

A map cuts a feature that crosses the seam into pieces. These functions join the pieces when a map
is read, and cut them again when one is written.
"""

import math
from collections.abc import Sequence

import numpy as np

from shapekin._base.types import Bools, Points
from shapekin._io.support.chain import chain
from shapekin._shape.nesting import Polygon, closed_ring

# A point this close to the antimeridian or a pole lies on it. A lower value misses the maps that
# stop at 179.9999, and a higher one joins what only comes near.
SEAM_DEGREES = 1e-4
# Most maps cut exactly at the seam, so this is tried first. It only has to cover rounding.
EXACT_SEAM_DEGREES = 1e-9
# No more than this share of a feature's height counts as lying on the seam. With a higher share,
# a house that stands there would lose its walls; with a lower one, a small island stays cut.
SEAM_SHARE = 0.01
# Degrees are written with this many decimals, which is a micrometre. With more, rounding errors
# would put a point that lay on the antimeridian across it; with fewer, small shapes would change.
WRITTEN_DECIMALS = 11


def on_seam(degrees: Points, tolerance: float = SEAM_DEGREES) -> Bools:
    longitudes, latitudes = np.abs(degrees).T
    is_near: Bools = np.minimum(abs(longitudes - 180), abs(latitudes - 90)) < tolerance
    return is_near


def unwrapped(degrees: Points) -> Points:
    """The contour with no jump in its longitudes, which may then lie beyond 180."""
    turns = np.cumsum(np.round(np.diff(degrees[:, 0], prepend=degrees[0, 0]) / 360))
    return np.column_stack([degrees[:, 0] - 360 * turns, degrees[:, 1]])


def healed(contours: Sequence[Points], closed: bool) -> list[Points]:
    """The contours, joined again where a map cut them. Each ring repeats its first point."""
    contours = [closed_ring(points) if closed else points for points in contours]
    points = np.concatenate(contours)
    if on_seam(points).any():
        loosest = min(SEAM_DEGREES, SEAM_SHARE * float(np.ptp(points[:, 1])))
        for tolerance in (EXACT_SEAM_DEGREES, loosest):
            if joined := (_joined_rings if closed else _joined_curves)(contours, tolerance):
                return joined
    return list(contours)


def _joined_curves(curves: Sequence[Points], tolerance: float) -> list[Points] | None:
    whole = []
    pieces = []
    for points in curves:
        if on_seam(points[[0, -1]], tolerance).any():
            pieces.append(_from_0_to_360(points))
        else:
            whole.append(points)
    joined = chain(pieces, max_gap=2 * tolerance)
    return whole + [part.points for part in joined] if len(joined) < len(pieces) else None


def _joined_rings(rings: Sequence[Points], tolerance: float) -> list[Points] | None:
    whole = []
    pieces = []
    for ring in rings:
        is_on_seam = on_seam(ring, tolerance)
        cuts = np.flatnonzero(is_on_seam[1:] & is_on_seam[:-1]) + 1
        if len(cuts):
            pieces += [_from_0_to_360(piece) for piece in np.split(ring, cuts) if len(piece) > 1]
        else:
            whole.append(ring)
    joined = chain(pieces, max_gap=2 * tolerance)
    # A feature may only end at the seam, with no other half beyond it.
    if not joined or not all(part.closed for part in joined):
        return None
    return whole + [closed_ring(part.points) for part in joined]


def _from_0_to_360(degrees: Points) -> Points:
    return np.column_stack([degrees[:, 0] % 360, degrees[:, 1]])


def is_clear_of_seam(degrees: Points) -> bool:
    """Whether a contour is sure to need no cutting."""
    (west, south), (east, north) = degrees.min(axis=0), degrees.max(axis=0)
    return bool(east - west < 180 and max(-south, north) < 90 - SEAM_DEGREES)


def cut_curve(degrees: Points) -> list[Points]:
    """An open curve as pieces that each stay between -180 and 180."""
    points = unwrapped(degrees)
    # Each edge lies on one copy of the map, unless it crosses from one to the next.
    sides = (points[:, 0] + 180) / 360
    low, high = np.sort([sides[:-1], sides[1:]], axis=0)
    crossing = np.flatnonzero(np.floor(low) + 1 < high)
    borders = np.floor(low[crossing]) + 1
    shares = (borders - sides[crossing]) / (sides[crossing + 1] - sides[crossing])
    latitudes = points[crossing, 1] + shares * (points[crossing + 1, 1] - points[crossing, 1])
    points = np.insert(points, crossing + 1, np.column_stack([360 * borders - 180, latitudes]), 0)

    copies = np.round((points[:-1, 0] + points[1:, 0]) / 720)
    starts = np.flatnonzero(np.diff(copies, prepend=np.inf))
    return [
        (points[start : end + 1] - (360 * copies[start], 0)).round(WRITTEN_DECIMALS)
        for start, end in zip(starts, [*starts[1:], len(copies)], strict=True)
    ]


def cut_polygon(polygon: Polygon) -> list[Polygon]:
    """A polygon as pieces that each stay between -180 and 180, as RFC 7946 asks."""
    import shapely

    from shapekin._io.support.regions import filled

    def on_map(ring: Points) -> shapely.Geometry:
        ring = _flat_ring(ring)
        region = filled([ring])
        first = math.floor((ring[:, 0].min() + 180) / 360)
        last = math.ceil((ring[:, 0].max() - 180) / 360)
        pieces = []
        for shift in range(360 * first, 360 * last + 1, 360):
            piece = shapely.intersection(region, shapely.box(shift - 180, -90, shift + 180, 90))
            points = shapely.get_coordinates(piece) - (shift, 0)
            pieces.append(shapely.set_coordinates(piece, points.round(WRITTEN_DECIMALS)))
        return shapely.union_all(shapely.make_valid(pieces, method="structure"))

    region = on_map(polygon.outline)
    if polygon.holes:
        region = shapely.difference(region, shapely.union_all(list(map(on_map, polygon.holes))))
    pieces = (shapely.get_rings(piece) for piece in shapely.get_parts(shapely.get_parts(region)))
    rings = [[shapely.get_coordinates(ring) for ring in piece] for piece in pieces if len(piece)]
    return [Polygon(outline, holes) for outline, *holes in rings]


def _flat_ring(ring: Points) -> Points:
    """A ring as a plain polygon in degrees. A pole on or in it becomes an edge of the polygon."""
    nearest_pole = int(np.abs(ring[:, 1]).argmax())
    at_pole = np.abs(ring[:, 1]) > 90 - EXACT_SEAM_DEGREES
    if at_pole.any() and len(np.unique(np.sign(ring[at_pole, 1]))) == 1:
        # A point at a pole has no longitude, so the ring runs from one neighbour to the other.
        path = unwrapped(np.roll(ring, -nearest_pole, axis=0)[~np.roll(at_pole, -nearest_pole)])
        pole = math.copysign(90, ring[nearest_pole, 1])
    else:
        path = unwrapped(closed_ring(ring))
        if abs(path[-1, 0] - path[0, 0]) < 180:
            return path
        # The ring goes round the Earth, and its smaller side holds a pole. From its nearest point,
        # the way to that pole is clear.
        pole = math.copysign(90, np.diff(path[:, 0]) @ path[1:, 1] / (path[-1, 0] - path[0, 0]))
        path = unwrapped(closed_ring(np.roll(ring, -int((pole * ring[:, 1]).argmax()), axis=0)))
    return np.concatenate([path, [(path[-1, 0], pole), (path[0, 0], pole)]])
