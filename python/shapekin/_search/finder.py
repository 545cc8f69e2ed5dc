"""The nearest stored shapes, by whichever distance a search asks for."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapekin._base.batches import timed_batches
from shapekin._base.progress import progress
from shapekin._base.types import Bools
from shapekin._pairwise.partial import partial_distances
from shapekin._pairwise.syntactic_distances import syntactic_distances
from shapekin._search.options import IndexRequest, SearchOptions
from shapekin._shape.pose import framed
from shapekin._shape.shape import Shape
from shapekin._store.snapshot import Snapshot

# The syntactic distance is slow, so it ranks only a shortlist of the nearest by the context
# distance: this many, and this many more for each hit. The two agree on close matches, and a
# shorter list loses distant ones.
SYNTACTIC_SHORTLIST = 100
SYNTACTIC_SHORTLIST_PER_HIT = 10
# The shapes that an exact search compares in one call to Rust. With more, the progress bar stalls;
# with fewer, preparing the query again for each call begins to count.
WHOLE_SHAPES_PER_CALL = 1 << 17
PARTIAL_SHAPES_PER_CALL = 1 << 11


class IndexHit(NamedTuple):
    """A stored shape that a search found, before its key and points are read."""

    position: int
    distance: float
    mirrored: bool


@dataclass(frozen=True)
class Finder:
    """One search on one snapshot. `allowed` says for each position whether it may be a hit."""

    snapshot: Snapshot
    search: SearchOptions
    allowed: Bools
    partial: bool

    def nearest(self, queries: Sequence[Shape]) -> list[list[IndexHit]]:
        """For each query the hits that the search wants, in order of distance."""
        search = self.search
        total = len(self.allowed)
        count = min(search.count or total, total)
        if search.comparison.method == "context":
            return self._by_context(queries, count, search.max_distance)
        if search.exact:
            shortlists = [np.flatnonzero(self.allowed).tolist()] * len(queries)
        else:
            length = min(SYNTACTIC_SHORTLIST + SYNTACTIC_SHORTLIST_PER_HIT * count, total)
            results = self._by_context(queries, length, math.inf)
            shortlists = [sorted(hit.position for hit in found) for found in results]
        limit = min(search.max_distance, sys.float_info.max)
        measured = (self.measure(*pair) for pair in zip(queries, shortlists, strict=True))
        near = ([hit for hit in found if hit.distance <= limit] for found in measured)
        return [sorted(found, key=lambda hit: hit.distance)[:count] for found in near]

    def _by_context(
        self, queries: Sequence[Shape], count: int, max_distance: float
    ) -> list[list[IndexHit]]:
        limits = self.search.comparison.limits
        framed_queries = [framed(query) for query in queries]

        def among(allowed: Bools) -> list[list[IndexHit]]:
            request = IndexRequest(count, max_distance, self.search.exact, limits, allowed)
            found = self.snapshot.collection.nearest(framed_queries, request, self.partial)
            return [list(map(IndexHit._make, hits)) for hits in found]

        step = PARTIAL_SHAPES_PER_CALL if self.partial else WHOLE_SHAPES_PER_CALL
        if not self.search.exact or len(self.allowed) <= step:
            return among(self.allowed)
        results: list[list[IndexHit]] = [[] for _ in queries]
        with progress("Comparing", len(self.allowed)) as advance:
            for start in range(0, len(self.allowed), step):
                allowed = np.zeros_like(self.allowed)
                allowed[start : start + step] = self.allowed[start : start + step]
                for found, further in zip(results, among(allowed), strict=True):
                    found += further
                advance(min(step, len(allowed) - start))
        return [sorted(found, key=lambda hit: hit.distance)[:count] for found in results]

    def measure(self, query: Shape, positions: Sequence[int]) -> list[IndexHit]:
        """The query's distance to each of these shapes, or infinity if the bounds rule it out."""
        comparison = self.search.comparison
        if comparison.method == "context":
            compare = self.snapshot.collection.compare
            return [
                IndexHit(*hit)
                for hit in compare(framed(query), positions, comparison.limits, self.partial)
            ]
        found = []
        with progress("Aligning", len(positions)) as advance:
            for batch in timed_batches(positions):
                measured = self._syntactic(query, self.snapshot.shapes(batch))
                found += [
                    IndexHit(position, *pair)
                    for position, pair in zip(batch, measured, strict=True)
                ]
                advance(len(batch))
        return found

    def _syntactic(self, query: Shape, shapes: Sequence[Shape]) -> list[tuple[float, bool]]:
        limits = self.search.comparison.limits
        if self.partial:
            return partial_distances(query, shapes, "syntactic", limits)
        distances, mirrored = syntactic_distances(query, shapes, limits)
        return list(zip(distances.tolist(), mirrored.tolist(), strict=True))
