"""Line drawings as parts: loose strokes become loops, and inner loops become holes."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.chain import ROUNDING, chain
from shapekin._io.support.curves import extent, is_straight
from shapekin._io.support.items import OtherItem, ReadOptions, ShapeItem

# Groups or blocks within one another. Real drawings stay under 20.
MAX_NESTING = 100
# The elements of a drawing, counting each time that one is used.
MAX_ELEMENTS = 1_000_000


class Stroke(NamedTuple):
    points: Points
    closed: bool
    id: str | None
    metadata: Metadata
    order: int  # its place in the file


def check_expansion(depth: int, elements: float) -> None:
    if depth > MAX_NESTING:
        raise ShapeError(
            f"its nesting is deeper than the limit of {MAX_NESTING}, or something contains itself"
        )
    if elements > MAX_ELEMENTS:
        raise ShapeError(f"it expands to more elements than the limit of {MAX_ELEMENTS:,}")


def assemble(
    strokes: Sequence[Stroke], options: ReadOptions
) -> Iterator[tuple[int, ShapeItem | OtherItem]]:
    """Each part, open curve and stray line, with its place in the file."""
    strokes = _without_repeats(strokes)
    loose = [stroke for stroke in strokes if not stroke.closed]
    joined = [stroke for stroke in strokes if stroke.closed] + [
        loose[first]._replace(points=points, closed=closed or bool(options.closed))
        for points, closed, first in chain([stroke.points for stroke in loose], options.max_gap)
    ]
    straight = [is_straight(stroke.points) for stroke in joined]
    is_loop = [stroke.closed and not flat for stroke, flat in zip(joined, straight, strict=True)]
    around = containers([stroke.points for stroke in joined], is_loop)

    rings: dict[int, list[Points]] = {}
    for index in sorted(range(len(joined)), key=lambda index: len(around[index])):
        points, _, id, metadata, order = joined[index]
        in_material = bool(around[index]) and around[index][0] in rings
        if is_loop[index]:
            rings.setdefault(around[index][0] if in_material else index, []).append(points)
        elif in_material:
            yield order, OtherItem(id, "it is an open line inside a part, such as a bend or a mark")
        elif straight[index] and len(joined) > 1:
            yield order, OtherItem(id, "it is a straight line that joins no outline")
        else:
            yield order, ShapeItem([points], False, id, dict(metadata))
    for index, contours in rings.items():
        _, _, id, metadata, order = joined[index]
        yield order, ShapeItem(contours, True, id, dict(metadata))


def containers(curves: Sequence[Points], is_loop: Sequence[bool]) -> list[list[int]]:
    """For each curve, the loops around it, innermost first."""
    around: list[list[int]] = [[] for _ in curves]
    loops = np.flatnonzero(is_loop)
    if len(curves) < 2 or not len(loops):
        return around
    regions = np.array([shapely.Polygon(curves[index]) for index in loops.tolist()])
    areas = np.zeros(len(curves))
    areas[loops] = shapely.area(regions)
    boxes = np.array([(*points.min(axis=0), *-points.max(axis=0)) for points in curves])
    probes = shapely.points([(points[0] + points[1]) / 2 for points in curves])
    outer, inner = shapely.STRtree(probes).query(regions, predicate="covers")
    outer = loops[outer]
    within = (areas[outer] > areas[inner]) & (boxes[outer] <= boxes[inner]).all(axis=1)
    outer, inner = outer[within], inner[within]
    order = np.argsort(areas[outer], kind="stable")
    for loop, curve in zip(outer[order].tolist(), inner[order].tolist(), strict=True):
        around[curve].append(loop)
    return around


def _without_repeats(strokes: Sequence[Stroke]) -> list[Stroke]:
    """Without dots, and with a stroke that was drawn twice only once."""
    if not strokes:
        return []
    everything = np.concatenate([stroke.points for stroke in strokes])
    grid = ROUNDING * extent(everything) or 1
    cells = np.rint((everything - everything[0]) / grid) @ np.array([1, 1j])
    distinct: dict[Hashable, Stroke] = {}
    start = 0
    for stroke in strokes:
        visited = frozenset(cells[start : start + len(stroke.points)].tolist())
        start += len(stroke.points)
        if len(visited) > 1:
            distinct.setdefault(visited, stroke)
    return list(distinct.values())
