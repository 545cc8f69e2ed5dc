"""Re-ranking by diffusion: a random walk from the query through the neighbour graph.

A shape that many short paths lead to is likely to be of the query's class, even if its own distance
from the query is large.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from shapekin._base.types import Bools, Integers
from shapekin._search.finder import Finder, IndexHit
from shapekin._search.graph.copies import COPY_DISTANCE
from shapekin._search.graph.shape_graph import NEIGHBORS, ShapeGraph
from shapekin._shape.shape import Shape

# The weight that the walk brings to a shape is divided by this power of the shape's distance. A
# lower power lets a well-connected neighbour pass a near copy of the query; a higher one undoes the
# walk.
DISTANCE_POWER = 0.5


def reranked(finder: Finder, selected: Bools, queries: Sequence[Shape]) -> list[list[IndexHit]]:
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
    finder: Finder, graph: ShapeGraph, query: Shape, found: list[IndexHit]
) -> list[tuple[int, float]]:
    """The nodes that the walk starts from, with their distances from the query."""

    def by_node(found: list[IndexHit]) -> dict[int, float]:
        nodes = graph.nodes_at(np.array([hit.position for hit in found], np.int64)).tolist()
        return {node: hit.distance for node, hit in zip(nodes[::-1], found[::-1], strict=True)}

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
    found: list[IndexHit],
    nearest: list[tuple[int, float]],
) -> list[IndexHit]:
    """Copies of the query, then what the walk reaches, then the rest by distance."""
    wanted = finder.search.count or len(found)
    max_distance = finder.search.max_distance
    known = {hit.position: hit for hit in found}
    walked = _walk(graph, nearest, wanted, finder)
    if max_distance < found[-1].distance or not finder.search.count:
        walked = (position for position in walked if position in known)  # no other is near enough

    def candidates() -> Iterator[IndexHit]:
        yield from (hit for hit in found if hit.distance <= COPY_DISTANCE)
        while batch := list(islice(walked, wanted)):
            if unknown := [position for position in batch if position not in known]:
                known.update((hit.position, hit) for hit in finder.measure(query, unknown))
            yield from (known[position] for position in batch)
        yield from found

    hits: dict[int, IndexHit] = {}
    for hit in candidates():
        if hit.distance <= max_distance and math.isfinite(hit.distance):
            hits.setdefault(hit.position, hit)
            if len(hits) == wanted:
                break
    return list(hits.values())


def _walk(
    graph: ShapeGraph, nearest: list[tuple[int, float]], wanted: int, finder: Finder
) -> Iterator[int]:
    """The allowed positions that the walk reaches, best first."""
    nodes, amounts = graph.core.diffuse(nearest, wanted)
    # Shapes beyond the query's list count as its last, which spares measuring them all.
    listed = dict(nearest)
    farthest = nearest[-1][1]
    distances = np.array([listed.get(node, farthest) for node in nodes.tolist()])
    scores = amounts / np.maximum(distances, COPY_DISTANCE) ** DISTANCE_POWER
    for node in nodes[np.lexsort((nodes, -scores))].tolist():
        positions: Integers = graph.positions_of(node)
        yield from positions[finder.allowed[positions]].tolist()
