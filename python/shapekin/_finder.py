"""The nearest stored shapes, by whichever measure a search asks for."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapekin._options import Request, Search
from shapekin._pose import framed
from shapekin._progress import paced, progress
from shapekin._shape import Shape
from shapekin._store.snapshot import Snapshot
from shapekin._types import Flags

# The syntactic measure judges this many of the nearest by context, and this many more for each hit.
# The two agree on close matches; fewer lose distant ones.
SYNTACTIC_SHORTLIST = 100, 10
# Shapes between two chances for Ctrl-C in an exact search of wholes, and in one of parts.
EXACT_STEPS = 1 << 17, 1 << 11


class Found(NamedTuple):
    position: int
    distance: float
    mirrored: bool


@dataclass(frozen=True)
class Finder:
    snapshot: Snapshot
    search: Search
    allowed: Flags
    partial: bool

    def nearest(self, queries: Sequence[Shape]) -> list[list[Found]]:
        """For each query the hits that the search wants, in order of distance."""
        search, total = self.search, len(self.allowed)
        count = min(search.count or total, total)
        if search.comparison.method == "context":
            return self._by_context(queries, count, search.max_distance)
        if search.exact:
            shortlists = [np.flatnonzero(self.allowed).tolist()] * len(queries)
        else:
            length = min(SYNTACTIC_SHORTLIST[0] + SYNTACTIC_SHORTLIST[1] * count, total)
            lists = self._by_context(queries, length, math.inf)
            shortlists = [sorted(one.position for one in found) for found in lists]
        limit = min(search.max_distance, sys.float_info.max)
        measured = (self.measure(*pair) for pair in zip(queries, shortlists, strict=True))
        near = ([one for one in found if one.distance <= limit] for found in measured)
        return [sorted(found, key=lambda one: one.distance)[:count] for found in near]

    def _by_context(
        self, queries: Sequence[Shape], count: int, max_distance: float
    ) -> list[list[Found]]:
        limits, exact = self.search.comparison.limits, self.search.exact
        framed_queries = [framed(query) for query in queries]
        step = len(self.allowed) or 1
        if exact:
            step = EXACT_STEPS[self.partial]
        lists: list[list[Found]] = [[] for _ in queries]
        with progress("Comparing", len(self.allowed)) as advance:
            for start in range(0, len(self.allowed), step):
                allowed = self.allowed
                if step < len(allowed):
                    allowed = np.zeros_like(allowed)
                    allowed[start : start + step] = self.allowed[start : start + step]
                request = Request(count, max_distance, exact, limits, allowed)
                more = self.snapshot.collection.nearest(framed_queries, request, self.partial)
                for found, further in zip(lists, more, strict=True):
                    found += [Found(*one) for one in further]
                advance(min(step, len(allowed) - start))
        return [sorted(found, key=lambda one: one.distance)[:count] for found in lists]

    def measure(self, query: Shape, positions: Sequence[int]) -> list[Found]:
        """The query against each of these shapes; at infinity where the bounds rule one out."""
        comparison = self.search.comparison
        if comparison.method == "context":
            compare = self.snapshot.collection.compare
            return [
                Found(*one)
                for one in compare(framed(query), positions, comparison.limits, self.partial)
            ]
        found = []
        with progress("Aligning", len(positions)) as advance:
            for some in paced(positions):
                measured = self._syntactic(query, self.snapshot.shapes(some))
                found += [
                    Found(position, *pair) for position, pair in zip(some, measured, strict=True)
                ]
                advance(len(some))
        return found

    def _syntactic(self, query: Shape, shapes: Sequence[Shape]) -> list[tuple[float, bool]]:
        from shapekin._pairs import partial_distances
        from shapekin._syntactic import distances_from

        if self.partial:
            return partial_distances(query, shapes, self.search.comparison)
        distances, mirrored = distances_from(query, shapes, self.search.comparison.limits)
        return list(zip(distances.tolist(), mirrored.tolist(), strict=True))
