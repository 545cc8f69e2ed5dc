"""Rings nested into polygons with holes, by the even-odd rule."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from shapekin._base.polylines import points_along
from shapekin._base.types import Points
from shapekin._core.measure import holes

# The places along a hole that vote on which outline it lies in. A hole may touch an outline, so
# one place is not enough. They are not simple fractions, which would fall on corners.
PROBE_SHARES = np.array([0.137, 0.461, 0.793])


class Polygon(NamedTuple):
    outline: Points
    holes: list[Points]


def polygons_of(contours: Sequence[Points]) -> list[Polygon]:
    """The rings that lie inside an even number of others, each with the holes just inside it.

    The rings are those of a closed shape. They keep their order, direction and first point.
    """
    if len(contours) == 1:
        return [Polygon(contours[0], [])]
    is_hole = holes(contours)
    inner = [ring for ring, flag in zip(contours, is_hole, strict=True) if flag]
    polygons = [Polygon(ring, []) for ring, flag in zip(contours, is_hole, strict=True) if not flag]
    if not polygons:  # Rings that cross can each be taken for a hole in another.
        return [Polygon(ring, []) for ring in contours]
    if len(polygons) == 1:
        return [Polygon(polygons[0].outline, inner)]
    if inner:
        parents = _parents([polygon.outline for polygon in polygons], inner)
        for ring, parent in zip(inner, parents, strict=True):
            polygons[parent].holes.append(ring)
    return polygons


def _parents(outlines: list[Points], inner: list[Points]) -> list[int]:
    """For each hole, the number of the smallest outline that holds most of its probes."""
    import shapely

    regions = np.array([shapely.Polygon(ring) for ring in outlines])
    probes = shapely.points(np.concatenate([points_along(r, True, PROBE_SHARES) for r in inner]))
    region_numbers, probe_numbers = shapely.STRtree(np.asarray(probes)).query(regions, "intersects")
    pairs, votes = np.unique(
        np.column_stack([probe_numbers // len(PROBE_SHARES), region_numbers]),
        axis=0,
        return_counts=True,
    )
    pairs = pairs[2 * votes > len(PROBE_SHARES)]
    areas = shapely.area(regions)
    # The largest outlines come first, so that each hole is left with the smallest.
    parents = dict(pairs[np.argsort(-areas[pairs[:, 1]])].tolist())
    return [parents.get(hole, int(areas.argmax())) for hole in range(len(inner))]


def closed_ring(points: Points) -> Points:
    """The ring with its first point repeated at its end, as maps write it."""
    is_repeated = points[0, 0] == points[-1, 0] and points[0, 1] == points[-1, 1]
    return points if is_repeated else np.concatenate([points, points[:1]])


def is_counterclockwise(ring: Points) -> bool:
    """Whether the ring turns from x towards y."""
    x, y = (ring - ring[0]).T
    return bool(x[:-1] @ y[1:] > y[:-1] @ x[1:])


def polygons_as_geojson(polygons: Sequence[Polygon]) -> dict[str, Any]:
    """A GeoJSON geometry. As RFC 7946 asks, outlines run counterclockwise, and holes clockwise."""

    def positions(ring: Points, counterclockwise: bool) -> Any:
        step = 1 if is_counterclockwise(ring) == counterclockwise else -1
        return closed_ring(ring)[::step].tolist()

    members = [
        [positions(outline, True), *(positions(ring, False) for ring in inner)]
        for outline, inner in polygons
    ]
    return _single_or_multi("Polygon", members)


def curves_as_geojson(curves: Sequence[Points]) -> dict[str, Any]:
    return _single_or_multi("LineString", [points.tolist() for points in curves])


def _single_or_multi(kind: str, members: list[Any]) -> dict[str, Any]:
    if len(members) == 1:
        return {"type": kind, "coordinates": members[0]}
    return {"type": f"Multi{kind}", "coordinates": members}
