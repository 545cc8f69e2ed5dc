"""Polygons that may overlap, cross themselves or be bridged, as the rings of one region.

A *ring* is an (n, 2) array of finite points whose last point joins its first. A *polygon* is a
sequence of rings that are filled together, in any order and either direction: an outline with its
holes, or all the rings that were traced from one mask.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, cast

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from shapekin._base.errors import ShapeError
from shapekin._base.types import Integers, Points
from shapekin._io.support.curves import extent, is_straight
from shapekin._io.support.nesting import REGIONS_AT_ONCE, containers

FillRule: TypeAlias = Literal["evenodd", "nonzero"]
Polygon: TypeAlias = Sequence[Points]

# The pairs of a probe and an edge that are tested in one step. With more, most pairs are not even
# level with each other; with fewer, the time goes into calling NumPy.
PAIRS_AT_ONCE = 50_000
# Three lines through one point cross in a speck, whose size is the rounding of their coordinates.
# A new ring narrower than this share of the largest coordinate is one. Lower keeps specks that no
# shape can hold; higher loses true holes on a map.
ROUNDING_SHARE = 1e-12
# Points in no order cross a number of times that is the square of their number, and each crossing
# makes a face. This many take seconds to repair; fewer would refuse a densely drawn ornament.
MAX_CROSSINGS = 50_000
# The number of edges from which the crossings are estimated. Fewer misjudge a polygon that is
# tangled in one place; more cost time on every repair.
CROSSING_SAMPLE = 128


class TooManyCrossingsError(ShapeError):
    """A polygon that is a scribble, and would take too long to repair."""


def region_rings(polygons: Iterable[Polygon], *, minus: Iterable[Polygon] = ()) -> list[Points]:
    """The outlines and holes of what any of `polygons` covers and none of `minus` does.

    Each polygon is filled by the even-odd rule, as pycocotools and Pillow fill one. Whatever
    encloses nothing is left out, such as a ring of two points or a line that runs to another piece
    and back. The list is empty if nothing is left.

    A ring that needed no repair is returned as the array that was given, and such rings keep their
    order. A polygon with more than `MAX_CROSSINGS` crossings is a ShapeError.
    """
    polygons = [rings for polygon in polygons if (rings := _enclosing(polygon))]
    cutters = [rings for polygon in minus if (rings := _enclosing(polygon))]
    given = [ring for polygon in polygons + cutters for ring in polygon]
    if not polygons:
        return []
    if not cutters and _are_apart(given) and not _boxes_nest(polygons):
        return given
    region = shapely.union_all([filled(polygon) for polygon in polygons])
    if cutters:
        region = region.difference(shapely.union_all([filled(polygon) for polygon in cutters]))
    return rings_of(region, given)


def filled(polygon: Polygon, rule: FillRule = "evenodd") -> BaseGeometry:
    """What a polygon covers, as a valid Shapely geometry, which may be empty."""
    rings = _enclosing(polygon)
    if not rings:
        return shapely.Polygon()
    if _are_apart(rings):
        return shapely.Polygon(rings[0]) if len(rings) == 1 else _nested(rings, rule)
    _check_crossings(rings)
    # The union splits the lines wherever they meet, and keeps one copy of a doubled line.
    lines = shapely.get_parts(shapely.union_all(_as_lines(rings)))
    faces = shapely.get_parts(shapely.polygonize(lines.tolist()))
    windings = winding_numbers(rings, shapely.get_coordinates(shapely.point_on_surface(faces)))
    is_filled = windings % 2 == 1 if rule == "evenodd" else windings != 0
    return shapely.union_all(faces[is_filled])


def rings_of(region: BaseGeometry, given: Sequence[Points] = ()) -> list[Points]:
    """The outlines and holes of a valid Shapely geometry, without its lines and slivers.

    Shapely starts a ring where it likes. So a ring that has the same points as one of `given` is
    returned as that one. These come first, in the order of `given`.
    """
    if len(given) == 1 and np.array_equal(shapely.get_coordinates(region)[:-1], given[0]):
        return list(given)
    pieces = shapely.get_parts(shapely.get_parts(region))
    rings = _enclosing(shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(pieces))
    changed = {_fingerprint(ring): ring for ring in rings}
    unchanged = [ring for ring in given if changed.pop(_fingerprint(ring), None) is not None]
    least_width = ROUNDING_SHARE * np.abs(region.bounds).max() if changed else 0
    return unchanged + [
        ring for ring in changed.values() if shapely.Polygon(ring).area > least_width * extent(ring)
    ]


def winding_numbers(rings: Sequence[Points], probes: Points) -> Integers:
    """How often the rings wind around each probe, where the two directions cancel."""
    starts = np.concatenate(rings)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    low, high = np.minimum(starts[:, 1], ends[:, 1]), np.maximum(starts[:, 1], ends[:, 1])
    windings = np.zeros(len(probes), np.int64)

    def count(group: Integers, edges: Integers) -> None:
        """Count the crossings of a ray to the right of each probe of a group, sorted by y."""
        edges = edges[(low[edges] <= probes[group[-1], 1]) & (high[edges] > probes[group[0], 1])]
        # Halving the group leaves each half with only the edges that are level with it.
        if len(group) > 1 and len(group) * len(edges) > PAIRS_AT_ONCE:
            for half in np.array_split(group, 2):
                count(half, edges)
            return
        x, y = probes[group, :1], probes[group, 1:]
        (start_x, start_y) = starts[edges].T
        (run, rise) = (ends[edges] - starts[edges]).T
        side = run * (y - start_y) - rise * (x - start_x)
        crosses = (low[edges] <= y) & (y < high[edges]) & (side * np.sign(rise) > 0)
        windings[group] = crosses @ np.sign(rise)

    if len(probes):
        count(np.argsort(probes[:, 1]), np.arange(len(starts)))
    return windings


def _nested(rings: Sequence[Points], rule: FillRule) -> BaseGeometry:
    """What rings that do not touch cover. The winding number changes by one across each of them."""
    edges = shapely.get_parts(_as_lines(rings))
    discs = np.array([shapely.Polygon(ring) for ring in rings], object)
    around = containers(discs, copy_share=1).tolist()
    turns = np.where(shapely.is_ccw(edges), 1, -1).tolist()
    # For each ring, the winding number just inside it, and the outline of the piece there if that
    # is filled. The ring -1 stands for the outside of them all.
    winding = {-1: 0}
    outline: dict[int, int | None] = {-1: None}
    holes: dict[int, list[Points]] = {}
    for ring in np.argsort(-shapely.area(discs), kind="stable").tolist():
        winding[ring] = winding[around[ring]] + turns[ring]
        is_filled = winding[ring] % 2 == 1 if rule == "evenodd" else winding[ring] != 0
        outer = outline[around[ring]]
        if not is_filled:
            outline[ring] = None
            if outer is not None:
                holes[outer].append(rings[ring])
        elif outer is None:
            outline[ring] = ring
            holes[ring] = []
        else:
            outline[ring] = outer
    return shapely.MultiPolygon([shapely.Polygon(rings[ring], holes[ring]) for ring in holes])


def _check_crossings(rings: Sequence[Points]) -> None:
    """Refuse a scribble, judging by a sample of its edges."""
    starts = np.concatenate(rings)
    if len(starts) ** 2 / 2 <= MAX_CROSSINGS:
        return
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    edges = np.asarray(shapely.linestrings(np.stack([starts, ends], axis=1)))
    sample = np.random.default_rng(0).choice(edges, CROSSING_SAMPLE)
    crossings_each = shapely.STRtree(edges).query(sample, "crosses").shape[1] / CROSSING_SAMPLE
    if crossings_each * len(edges) / 2 > max(MAX_CROSSINGS, len(edges)):
        raise TooManyCrossingsError(
            f"an outline crosses itself more often than the limit of {MAX_CROSSINGS:,} times"
        )


def _enclosing(rings: Iterable[Points]) -> list[Points]:
    return [ring for ring in rings if len(ring) > 2 and not is_straight(ring)]


def _as_lines(rings: Sequence[Points]) -> BaseGeometry:
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    lines = np.asarray(shapely.linearrings(np.concatenate(rings), indices=owners))
    return cast(BaseGeometry, shapely.multilinestrings(lines))


def _are_apart(rings: Sequence[Points]) -> bool:
    """Whether no ring touches itself or another."""
    if len(rings) <= REGIONS_AT_ONCE:
        lines = shapely.linearrings(rings[0]) if len(rings) == 1 else _as_lines(rings)
        return bool(shapely.is_simple(lines))
    # Shapely would compare every pair of concentric rings. It is enough to compare each ring with
    # those just inside it.
    edges = shapely.get_parts(_as_lines(rings))
    if not shapely.is_simple(edges).all():
        return False
    families: dict[int, list[int]] = {}
    for ring, around in enumerate(containers(np.asarray(shapely.polygons(edges))).tolist()):
        families.setdefault(around, [] if around < 0 else [around]).append(ring)
    groups = (shapely.MultiLineString(edges[family].tolist()) for family in families.values())
    return all(group.is_simple for group in groups)


def _boxes_nest(polygons: Sequence[Polygon]) -> bool:
    """Whether a ring might lie inside another polygon, to judge by their bounding boxes."""
    if len(polygons) == 1:
        return False
    owners = np.repeat(np.arange(len(polygons)), [len(polygon) for polygon in polygons])
    boxes = shapely.envelope(shapely.get_parts(_as_lines([r for p in polygons for r in p])))
    outer, inner = shapely.STRtree(boxes).query(boxes, predicate="covers")
    return bool((owners[outer] != owners[inner]).any())


def _fingerprint(ring: Points) -> bytes:
    """The same bytes for a ring wherever it starts, either way round, with or without repeats."""
    # Adding zero turns -0.0 into 0.0.
    points = ring[:, 0] + 1j * ring[:, 1] + 0j
    points = points[points != np.roll(points, 1)]
    points = np.roll(points, -points.argmin()) if len(points) else points
    return bytes(min(points.tobytes(), np.roll(points[::-1], 1).tobytes()))
