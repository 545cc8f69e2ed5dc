"""From queries to hits, on one snapshot."""

import math
from collections.abc import Sequence

import numpy as np

from shapekin._chance import Reference
from shapekin._finder import Finder
from shapekin._graph.rerank import reranked
from shapekin._hits import Hit, Hits, Origin
from shapekin._options import Search
from shapekin._pose import MIXED_UNITS
from shapekin._shape import Shape
from shapekin._store.snapshot import Snapshot
from shapekin._types import Flags


def find_hits(
    snapshot: Snapshot,
    queries: Sequence[Shape],
    search: Search,
    reference: Reference,
    labelled_by: str | None = None,
) -> list[Hits]:
    """With `labelled_by`, only shapes that have a value in that field are hits."""
    selected = snapshot.select(search.comparison.where, search.exclude)
    eligible = selected if labelled_by is None else selected & _labelled(snapshot, labelled_by)
    results: dict[int, Hits] = {}
    for closed in (True, False):
        alike = {i: query for i, query in enumerate(queries) if query.closed == closed}
        if not alike:
            continue
        partial = not closed if search.partial is None else search.partial
        allowed = eligible if partial else eligible & _same_kind(snapshot, closed)
        if search.comparison.limits.max_scale < math.inf:
            _check_units(snapshot, allowed, list(alike.values()))
        searched = int(np.count_nonzero(allowed))
        finder = Finder(snapshot, search, allowed, partial)
        if search.rerank and searched:
            lists = reranked(finder, selected, list(alike.values()))
        else:
            lists = finder.nearest(list(alike.values()))
        for (i, query), found in zip(alike.items(), lists, strict=True):
            origin = Origin(query, search.comparison, partial, searched, reference)
            shapes = snapshot.shapes([one.position for one in found])
            hits = (
                Hit(shape, one.distance, one.mirrored, origin)
                for shape, one in zip(shapes, found, strict=True)
            )
            results[i] = Hits(hits, query)
    return [results[i] for i in range(len(queries))]


def _labelled(snapshot: Snapshot, field: str) -> Flags:
    labelled = snapshot.having(field, None) & ~snapshot.having(field, ("null",))
    if not np.any(labelled & snapshot.alive):
        raise ValueError(
            f"no stored shape has a label in the metadata field {field!r}. "
            f"Add shapes with metadata={{{field!r}: ...}}, or name another field"
        )
    return labelled


def _same_kind(snapshot: Snapshot, closed: bool) -> Flags:
    if snapshot.kinds == {not closed}:
        query, stored = ("closed", "open") if closed else ("open", "closed")
        raise ValueError(
            f"the query is {query}, and only {stored} shapes are stored. "
            "Pass partial=True to match a piece with a whole"
        )
    return snapshot.closed if closed else ~snapshot.closed


def _check_units(snapshot: Snapshot, allowed: Flags, queries: Sequence[Shape]) -> None:
    for has_units in {query.units is not None for query in queries}:
        if np.any(allowed & (snapshot.has_units != has_units)):
            raise ValueError(MIXED_UNITS)
