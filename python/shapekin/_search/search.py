"""From queries to hits, on one snapshot."""

import math
from collections.abc import Sequence

import numpy as np

from shapekin._base.errors import InputError
from shapekin._base.messages import Option
from shapekin._base.types import Bools
from shapekin._pairwise.tolerance import Tolerance
from shapekin._search.chance import ChanceModel
from shapekin._search.finder import Finder, IndexHit
from shapekin._search.graph.rerank import reranked
from shapekin._search.hits import Hit, Hits, SearchContext
from shapekin._search.options import SearchOptions
from shapekin._search.tolerance import check_units, within_tolerance
from shapekin._shape.pose import mixed_units_error
from shapekin._shape.shape import Shape
from shapekin._store.snapshot import Snapshot, confirm_passing


def find_hits(
    snapshot: Snapshot,
    queries: Sequence[Shape],
    search: SearchOptions,
    chance_model: ChanceModel,
    among: Bools | None = None,
) -> list[Hits]:
    """Each query's hits. With `among`, only the positions that it flags can be hits."""
    selected = snapshot.select(search.comparison.where, search.exclude)
    eligible = selected if among is None else selected & among
    if search.tolerance:
        return _hits_within(snapshot, queries, search, search.tolerance, eligible, chance_model)
    results: dict[int, Hits] = {}
    # Queries that are compared with the same shapes in the same way are one batch.
    batches: dict[tuple[bool, bool], dict[int, Shape]] = {}
    for i, query in enumerate(queries):
        partial = _is_piece(query) if search.partial is None else search.partial
        batches.setdefault((query.closed, partial), {})[i] = query
    for (closed, partial), batch in batches.items():
        allowed = eligible if partial else _of_same_kind(snapshot, eligible, closed)
        if search.comparison.limits.max_scale < math.inf:
            _check_units(snapshot, allowed, list(batch.values()))
        searched = snapshot.count(allowed)
        finder = Finder(snapshot, search, allowed, partial)
        if search.rerank and searched:
            nearest = reranked(finder, selected, list(batch.values()))
        else:
            nearest = finder.nearest(list(batch.values()))
        for (i, query), found in zip(batch.items(), nearest, strict=True):
            context = SearchContext(query, search.comparison, partial, searched, chance_model)
            results[i] = _read_hits(snapshot, found, context)
    return [results[i] for i in range(len(queries))]


def _hits_within(
    snapshot: Snapshot,
    queries: Sequence[Shape],
    search: SearchOptions,
    tolerance: Tolerance,
    allowed: Bools,
    chance_model: ChanceModel,
) -> list[Hits]:
    for query in {query.units: query for query in queries}.values():
        check_units(snapshot, allowed, query, tolerance)
    comparison = search.comparison
    nearest = within_tolerance(
        snapshot, queries, tolerance, comparison.limits, allowed, search.count
    )
    finder = Finder(snapshot, search, allowed, partial=False)
    searched = snapshot.count(allowed)
    results = []
    for query, found in zip(queries, nearest, strict=True):
        context = SearchContext(query, comparison, False, searched, chance_model, by_tolerance=True)
        results.append(_read_hits(snapshot, found, context))
        # A length has no table of chances, so a hit's chance is that of its context distance.
        unlike = finder.measure(query, [hit.position for hit in found])
        for hit, measured in zip(results[-1], unlike, strict=True):
            hit._distance_for_chance = measured.distance
    return results


def _read_hits(snapshot: Snapshot, found: Sequence[IndexHit], context: SearchContext) -> Hits:
    shapes = snapshot.shapes([hit.position for hit in found])
    if context.comparison.where:
        confirm_passing(context.comparison.where, (shape.metadata for shape in shapes))
    hits = [
        Hit(shape, distance, mirrored, context)
        for shape, (_, distance, mirrored) in zip(shapes, found, strict=True)
    ]
    return Hits(hits, context.query)


def _is_piece(query: Shape) -> bool:
    """A single open curve is a piece of an outline. Several strokes are a whole drawing."""
    return not query.closed and len(query.contours) == 1


def _of_same_kind(snapshot: Snapshot, eligible: Bools, closed: bool) -> Bools:
    if snapshot.kinds == {closed}:
        return eligible
    if snapshot.kinds == {not closed}:
        query, stored = ("closed", "open") if closed else ("open", "closed")
        raise InputError(
            f"the query is {query}, and only {stored} shapes are stored. Pass ",
            Option("partial", True),
            " to match a piece with a whole",
        )
    return eligible & (snapshot.closed if closed else ~snapshot.closed)


def _check_units(snapshot: Snapshot, allowed: Bools, queries: Sequence[Shape]) -> None:
    """Refuse to bound the scale between a shape that has units and one that has none."""
    for query in {query.units is None: query for query in queries}.values():
        differing = np.flatnonzero(allowed & (snapshot.has_units != (query.units is not None)))
        if len(differing):
            raise mixed_units_error(snapshot.shapes(differing[:1])[0] if query.units else query)
