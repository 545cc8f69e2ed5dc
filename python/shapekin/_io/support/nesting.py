"""Which regions lie inside which, and which overlap, without comparing every pair."""

from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from shapekin._base.types import Bools, Floats, Integers

Geometries: TypeAlias = NDArray[np.object_]

# The share of itself by which a region may stick out of another and still be inside it, or reach
# into another and still be beside it. With less, a hole that is tangent to its outline merges with
# it once both are polygons; with more, true overlaps go unnoticed.
OVERLAP_SHARE = 0.01
# A region with more than this share of the area of one around it is a second copy of that one.
# Lower loses the bore of a thin ring; higher leaves a sliver between two copies of a circle.
COPY_SHARE = 0.9999
# This many regions are compared all with all. More cost time on concentric rings, and fewer cost
# time in calls.
REGIONS_AT_ONCE = 128
# How many regions around a point of a geometry are tried before it is taken to cross them all.
# Fewer miss the container of a hole that several others overlap; more are slow on a rosette.
MAX_ATTEMPTS = 8
# Geometries are too tangled to compare in pairs once their bounding boxes meet more often than
# both of these allow. Lower gives up on real drawings; higher lets hatching take minutes.
TANGLE_PAIRS = 100_000
TANGLE_PAIRS_EACH = 30
# A tangled region is compared with this many neighbours. Fewer leave more overlaps unnoticed, and
# each further one costs as much as the first.
TANGLE_NEIGHBOURS = 4
# The number of geometries from which the number of pairs is estimated. Fewer misjudge a drawing
# that is tangled in one place; more cost time on every drawing.
TANGLE_SAMPLE = 64


def sizes(geometries: Geometries) -> Floats:
    """The diagonal of each bounding box."""
    left, bottom, right, top = shapely.bounds(geometries).T
    diagonals: Floats = np.hypot(right - left, top - bottom)
    return diagonals


def is_tangled(geometries: Geometries) -> bool:
    """Whether so many bounding boxes meet that work on each pair would be too slow."""
    if len(geometries) ** 2 <= TANGLE_PAIRS:
        return False
    sample = np.random.default_rng(0).choice(geometries, TANGLE_SAMPLE)
    pairs_each = shapely.STRtree(geometries).query(sample).shape[1] / TANGLE_SAMPLE
    return bool(pairs_each > max(TANGLE_PAIRS_EACH, TANGLE_PAIRS / len(geometries)))


def containers(
    regions: Geometries, lines: Geometries | None = None, copy_share: float = COPY_SHARE
) -> Integers:
    """For each region and then each line, the smallest region around it, or -1 if there is none."""
    everything = regions if lines is None else np.concatenate([regions, lines])
    result = np.full(len(everything), -1)
    if len(everything) < 2 or not len(regions):
        return result
    areas = shapely.area(everything)
    shapely.prepare(regions)
    boxes = shapely.envelope(regions)
    inner_boxes = _shrunk_boxes(everything)
    probes = shapely.get_coordinates(shapely.point_on_surface(everything))

    def search(inner: Integers, outer: Integers) -> Integers:
        """Place each of `inner` in one of `outer`, and return those that none holds."""
        of_outer, of_inner = shapely.STRtree(inner_boxes[inner]).query(boxes[outer], "covers")
        around, held = outer[of_outer], inner[of_inner]
        order = np.lexsort((areas[around], held))
        order = order[(areas[held] < copy_share * areas[around])[order]]
        around, held = around[order], held[order]
        for _ in range(MAX_ATTEMPTS):
            if not len(held):
                break
            smallest = np.r_[True, held[1:] != held[:-1]]
            fits = smallest.copy()
            fits[smallest] = _holds(regions[around[smallest]], everything[held[smallest]])
            result[held[fits]] = around[fits]
            untried = ~smallest & (result[held] < 0)
            untried[untried] = shapely.intersects_xy(
                regions[around[untried]], *probes[held[untried]].T
            )
            around, held = around[untried], held[untried]
        return inner[result[inner] < 0]

    def outermost(group: Integers) -> Integers:
        """Nest a group that is sorted by area, and return the members that no other one holds."""
        if len(group) <= REGIONS_AT_ONCE:
            return search(group, group[group < len(regions)])
        # Of a thousand concentric rings in the smaller half, only one is left to look further.
        smaller, larger = np.array_split(group, 2)
        unplaced = search(outermost(smaller), larger[larger < len(regions)])
        return np.concatenate([unplaced, outermost(larger)])

    outermost(np.argsort(areas, kind="stable"))
    return result


def overlap_groups(regions: Geometries) -> list[list[int]]:
    """The regions in groups that are linked by overlaps. Regions that only abut stay apart."""
    pairs = _near_pairs(regions) if len(regions) > 1 else np.empty((0, 2), int)
    pairs = pairs[shapely.intersects(*regions[pairs.T])]
    if not len(pairs):
        return [[index] for index in range(len(regions))]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    shared = shapely.area(shapely.intersection(*regions[pairs.T]))
    first, second = pairs[shared > OVERLAP_SHARE * shapely.area(regions)[pairs].min(axis=1)].T
    links = coo_array((np.ones(len(first)), (first, second)), (len(regions), len(regions)))
    groups: dict[int, list[int]] = {}
    for index, label in enumerate(connected_components(links, directed=False)[1].tolist()):
        groups.setdefault(label, []).append(index)
    return list(groups.values())


def _near_pairs(regions: Geometries) -> Integers:
    """The pairs of regions that may overlap, as an (n, 2) array.

    Of tangled regions, only those are paired that are likeliest to overlap: each with the one
    around it, and with a few whose centres are nearest.
    """
    if not is_tangled(regions):
        pairs: Integers = shapely.STRtree(regions).query(regions).T
        return pairs[pairs[:, 0] < pairs[:, 1]]
    from scipy.spatial import KDTree

    probes = shapely.get_coordinates(shapely.point_on_surface(regions))
    nearest = np.asarray(KDTree(probes).query(probes, TANGLE_NEIGHBOURS + 1)[1])
    partners = np.column_stack([nearest, containers(shapely.convex_hull(regions))])
    owners = np.repeat(np.arange(len(regions)), partners.shape[1])
    pairs = np.sort(np.column_stack([owners, partners.ravel()]))
    return np.unique(pairs[(pairs[:, 0] >= 0) & (pairs[:, 0] < pairs[:, 1])], axis=0)


def _shrunk_boxes(geometries: Geometries) -> Geometries:
    """The diagonal of each bounding box, short enough at both ends to allow for an overlap."""
    corners = shapely.bounds(geometries).reshape(-1, 2, 2)
    return np.asarray(shapely.linestrings(corners + OVERLAP_SHARE * (corners[:, ::-1] - corners)))


def _holds(outer: Geometries, inner: Geometries) -> Bools:
    holds = shapely.contains_properly(outer, inner)
    touches = ~holds & shapely.intersects(outer, inner)
    outer, inner = outer[touches], inner[touches]
    outside = shapely.difference(inner, outer)
    areas = shapely.area(inner)
    holds[touches] = np.where(
        areas > 0,
        (shapely.area(outside) < OVERLAP_SHARE * areas)
        & (areas < (1 - OVERLAP_SHARE) * shapely.area(outer)),
        shapely.length(outside) < OVERLAP_SHARE * shapely.length(inner),
    )
    return holds
