"""The outlines among loose lines that branch, overlap or overshoot.

Joining lines end to end finds an outline only where exactly two ends meet. The other lines form a
*network*. Shapely splits them wherever they meet and finds the faces between them, and the outline
is the edge of all the faces together. So a bend line does not cut a plate in two.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely

from shapekin._base.types import Bools, Points
from shapekin._io.support.chain import GAP_SHARE, OWN_GAP_SHARE, ROUNDING
from shapekin._io.support.curves import extent, is_straight
from shapekin._io.support.drawing.strokes import (
    TOUCH_SHARE,
    Stroke,
    as_lines,
    joined,
    segments_of,
    touched_line,
)
from shapekin._io.support.nesting import Geometries, is_tangled, sizes
from shapekin._io.support.regions import rings_of

# Each round finds the outermost outlines, and leaves the lines inside them to the next. Four reach
# the holes of a part that is nested in a hole; each further one costs as much as the first.
MAX_ROUNDS = 4
# A line along an outline may run past a corner by this share of the outline's size. With less, a
# sloppy corner is left as a stray line; with more, the arms of a "#" are lost.
OVERSHOOT_SHARE = 0.05
# An end is put on this many of the nearest segments. With one, it misses the twin of a doubled
# line; with many, the short segments of a curve are all drawn to it and cross one another.
SNAPS_PER_END = 2


def with_outlines(strokes: Sequence[Stroke]) -> list[Stroke]:
    """The same drawing, with each network replaced by its outline and its other lines."""
    settled: list[Stroke] = []
    for _ in range(MAX_ROUNDS):
        in_network = _in_network(strokes, settled)
        network = list(compress(strokes, in_network))
        rings = _outer_rings(network) if network else []
        if not rings:
            break
        settled += compress(strokes, ~in_network)
        outlines, strokes = _split(network, rings)
        settled += outlines
    return [*settled, *strokes]


def _in_network(strokes: Sequence[Stroke], settled: Sequence[Stroke]) -> Bools:
    """Which strokes may be pieces of an outline that is yet to be found."""
    in_network = np.array([not (one.closed or _is_flourish(one)) for one in strokes], bool)
    if in_network.any():
        loops = [stroke for stroke in (*strokes, *settled) if stroke.closed]
        candidates = np.flatnonzero(in_network).tolist()
        straight = [index for index in candidates if is_straight(strokes[index].points)]
        lines = as_lines([strokes[index].points for index in straight])
        in_network[straight] = ~_run_into(lines, loops)

    guessed = [index for index, stroke in enumerate(strokes) if stroke.closed and stroke.is_joined]
    if guessed:
        ends = [stroke.points[[0, -1]] for stroke in compress(strokes, in_network)]
        in_network[guessed] = _have_branches([strokes[index].path for index in guessed], ends)
    return in_network


def _is_flourish(stroke: Stroke) -> bool:
    """Whether one drawn curve crosses itself and ends far from its start, as a written l does."""
    if stroke.is_joined or len(stroke.points) < 4 or shapely.LineString(stroke.points).is_simple:
        return False
    gap = math.dist(stroke.points[0], stroke.points[-1])
    return gap > OWN_GAP_SHARE * extent(stroke.points)


def _run_into(lines: Geometries, loops: Sequence[Stroke]) -> Bools:
    """Which lines meet a loop and run inside it, as bend lines and centre lines do."""
    result = np.zeros(len(lines), bool)
    if len(lines) and loops:
        rings = as_lines([loop.path for loop in loops])
        tolerances = TOUCH_SHARE * sizes(rings)
        ring, line = shapely.STRtree(lines).query(rings, "dwithin", tolerances)
        regions = np.empty(len(loops), object)
        for index in np.unique(ring):
            regions[index] = loops[index].region()
        inside = shapely.length(shapely.intersection(lines[line], regions[ring]))
        result[line[inside > 2 * tolerances[ring]]] = True
    return result


def _have_branches(loops: Sequence[Points], ends: Sequence[Points]) -> Bools:
    """Which loops meet themselves, share a vertex with another, or are met by one of `ends`."""
    rings = as_lines(loops)
    result = ~shapely.is_simple(rings)
    vertices = np.concatenate([loop[1:] for loop in loops]) @ np.array([1, 1j])
    owners = np.repeat(np.arange(len(loops)), [len(loop) - 1 for loop in loops])
    _, place, uses = np.unique(vertices, return_inverse=True, return_counts=True)
    result[owners[uses[place] > 1]] = True
    if ends:
        tree = shapely.STRtree(np.asarray(shapely.points(np.concatenate(ends))))
        result[tree.query(rings, "dwithin", TOUCH_SHARE * sizes(rings))[0]] = True
    return result


def _outer_rings(network: Sequence[Stroke]) -> list[Points]:
    """The outlines around all the faces of a network."""
    # Hatching has a number of crossings that is the square of its number of lines.
    bent = [stroke for stroke in network if not is_straight(stroke.points)]
    for strokes in (network, bent):
        if strokes and (lines := _snapped(strokes)) is not None:
            break
    else:
        return []
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(lines))))
    if not len(faces):
        return []
    whole = shapely.get_parts(shapely.union_all(shapely.polygons(shapely.get_exterior_ring(faces))))
    outlines = np.asarray(shapely.polygons(shapely.get_exterior_ring(whole)))
    # Joining two ends that overshoot a corner makes a tiny twist, which touches the true outline.
    first, second = shapely.STRtree(outlines).query(outlines, "intersects")
    twists = first[sizes(outlines)[first] < 2 * GAP_SHARE * sizes(outlines)[second]]
    outlines = np.delete(outlines, twists)
    # Ends that differ by rounding can enclose a speck.
    is_speck = sizes(outlines) < ROUNDING * shapely.length(lines).max()
    region = shapely.GeometryCollection(outlines[~is_speck].tolist())
    return rings_of(region, [stroke.points for stroke in network if stroke.closed])


def _snapped(strokes: Sequence[Stroke]) -> Geometries | None:
    """The strokes' segments, each bent to pass through the ends that touch it. None if tangled.

    An end that was drawn on a slanted line is beside it after rounding, and would not split it.
    """
    paths = [stroke.path for stroke in strokes]
    segments, owners = segments_of(paths)
    lines = np.asarray(shapely.linestrings(segments))
    if is_tangled(lines):
        return None
    ends = np.concatenate([stroke.points[[0, -1]] for stroke in strokes])
    tree = shapely.STRtree(np.asarray(shapely.points(ends)))
    tolerances = TOUCH_SHARE * sizes(as_lines(paths))[owners]
    pairs = tree.query(lines, "dwithin", tolerances).T
    is_own_end = (segments[pairs[:, 0]] == ends[pairs[:, 1], None]).all(axis=2).any(axis=1)
    pairs = pairs[~np.asarray(is_own_end)]
    distances = shapely.distance(lines[pairs[:, 0]], tree.geometries[pairs[:, 1]])
    stops: defaultdict[int, list[int]] = defaultdict(list)
    snaps = np.zeros(len(ends), int)
    for segment, end in pairs[np.argsort(distances, kind="stable")].tolist():
        if snaps[end] < SNAPS_PER_END:
            snaps[end] += 1
            stops[segment].append(end)
    for segment, near in stops.items():
        start, finish = segments[segment]
        order = np.argsort(ends[near] @ (finish - start))
        lines[segment] = shapely.LineString([start, *ends[near][order], finish])
    return lines


def _split(network: Sequence[Stroke], rings: Sequence[Points]) -> tuple[list[Stroke], list[Stroke]]:
    """A network's outlines as strokes, and what is left of it without them."""
    segments, owners = segments_of([stroke.path for stroke in network])
    outlines = as_lines([np.vstack([ring, ring[:1]]) for ring in rings])

    def are_near(share: float) -> Bools:
        """Which segments have both ends within this share of an outline's size of it."""
        touched = touched_line(segments.reshape(-1, 2), outlines, share)
        return (touched[0::2] >= 0) & (touched[1::2] >= 0)

    middles = segments.mean(axis=1)
    along = touched_line(middles, outlines)
    is_used = (along >= 0) & are_near(OVERSHOOT_SHARE)
    # The short segment that closed a twist goes with the outline.
    is_used |= (
        np.isin(owners, owners[is_used])
        & are_near(GAP_SHARE)
        & (touched_line(middles, outlines, GAP_SHARE) >= 0)
    )

    origins = [network[0].origin] * len(rings)
    pairs = set(zip(along.tolist(), owners.tolist(), strict=True))
    # The earliest element along an outline is written last, and so gives it its name.
    for ring, owner in sorted(pairs, key=lambda pair: -network[pair[1]].origin.order):
        if ring >= 0:
            origins[ring] = network[owner].origin
    found = [
        Stroke(ring, True, origin, is_joined=True)
        for ring, origin in zip(rings, origins, strict=True)
    ]

    is_broken = np.zeros(len(network), bool)
    is_broken[owners[is_used]] = True
    rest = list(compress(network, ~is_broken))
    rest += [
        Stroke(segments[index], False, network[owners[index]].origin)
        for index in np.flatnonzero(is_broken[owners] & ~is_used)
    ]
    return found, joined(rest, max_gap=0)
