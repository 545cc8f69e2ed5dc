"""Ordering hits by a walk from the query through the neighbour graph."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from shapekin._finder import Finder, Found
from shapekin._graph.copies import COPY_DISTANCE
from shapekin._graph.shape_graph import NEIGHBORS, ShapeGraph
from shapekin._shape import Shape
from shapekin._types import Flags, Integers

# What reaches a shape is divided by this power of its distance. Lower lets a well-connected
# neighbour pass a near copy of the query; higher undoes the walk.
DISTANCE_POWER = 0.5


def reranked(finder: Finder, selected: Flags, queries: Sequence[Shape]) -> list[list[Found]]:
    """What `finder.nearest` gives, chosen and ordered by the graph of the `selected` shapes."""
    snapshot, search = finder.snapshot, finder.search
    graph = ShapeGraph.of(snapshot, search.comparison)
    if search.exclude:
        graph = graph.among(snapshot, selected, search.comparison)
    count = search.count and max(search.count, NEIGHBORS)
    # With a count, the walk also starts from shapes that are too far to be hits.
    max_distance = math.inf if count else search.max_distance
    wide = replace(finder, search=replace(search, count=count, max_distance=max_distance))
    return [
        _reorder(finder, graph, query, found, _nearest_nodes(wide, graph, query, found))
        if found
        else []
        for query, found in zip(queries, wide.nearest(queries), strict=True)
    ]


def _nearest_nodes(
    finder: Finder, graph: ShapeGraph, query: Shape, found: list[Found]
) -> list[tuple[int, float]]:
    def by_node(found: list[Found]) -> dict[int, float]:
        nodes = graph.nodes_at(np.array([one.position for one in found], np.int64)).tolist()
        return {node: one.distance for node, one in zip(nodes[::-1], found[::-1], strict=True)}

    distances = by_node(found)
    if len(distances) < NEIGHBORS // 2 and len(found) == finder.search.count:
        # Copies have crowded out the other neighbours.
        originals = np.zeros_like(finder.allowed)
        originals[graph.originals] = finder.allowed[graph.originals]
        distances = by_node(replace(finder, allowed=originals).nearest([query])[0]) | distances
    return sorted(distances.items(), key=lambda item: item[::-1])[:NEIGHBORS]


def _reorder(
    finder: Finder,
    graph: ShapeGraph,
    query: Shape,
    found: list[Found],
    nearest: list[tuple[int, float]],
) -> list[Found]:
    """Copies of the query, then what the walk reaches, then the rest by distance."""
    wanted, max_distance = finder.search.count or len(found), finder.search.max_distance
    known = {one.position: one for one in found}
    walked = _walk(graph, nearest, wanted, finder)
    if max_distance < found[-1].distance or not finder.search.count:
        walked = (position for position in walked if position in known)  # no other is near enough

    def candidates() -> Iterator[Found]:
        yield from (one for one in found if one.distance <= COPY_DISTANCE)
        while batch := list(islice(walked, wanted)):
            if unknown := [position for position in batch if position not in known]:
                known.update((one.position, one) for one in finder.measure(query, unknown))
            yield from (known[position] for position in batch)
        yield from found

    hits: dict[int, Found] = {}
    for one in candidates():
        if one.distance <= max_distance and math.isfinite(one.distance):
            hits.setdefault(one.position, one)
            if len(hits) == wanted:
                break
    return list(hits.values())


def _walk(
    graph: ShapeGraph, nearest: list[tuple[int, float]], wanted: int, finder: Finder
) -> Iterator[int]:
    """The allowed positions that the walk reaches, best first."""
    nodes, amounts = graph.core.diffuse(nearest, wanted)
    # Shapes beyond the query's list count as its last, which spares measuring them all.
    listed, farthest = dict(nearest), nearest[-1][1]
    distances = np.array([listed.get(node, farthest) for node in nodes.tolist()])
    scores = amounts / np.maximum(distances, COPY_DISTANCE) ** DISTANCE_POWER
    for node in nodes[np.lexsort((nodes, -scores))].tolist():
        positions: Integers = graph.positions_of(node)
        yield from positions[finder.allowed[positions]].tolist()
