"""The nearest stored shapes, by whichever measure a search asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from shapekin._options import Request, Search
from shapekin._pose import framed
from shapekin._shape import Shape
from shapekin._store.snapshot import Snapshot
from shapekin._types import Flags

if TYPE_CHECKING:
    from shapekin._align import Placement


class Found(NamedTuple):
    position: int
    distance: float
    mirrored: bool
    placement: "Placement | None" = None


@dataclass(frozen=True)
class Finder:
    snapshot: Snapshot
    search: Search
    allowed: Flags
    partial: bool

    def nearest(self, queries: Sequence[Shape]) -> list[list[Found]]:
        """For each query the hits that the search wants, in order of distance."""
        search, limits = self.search, self.search.comparison.limits
        count = min(search.count or len(self.allowed), len(self.allowed))
        request = Request(count, search.max_distance, search.exact, limits, self.allowed)
        lists = self.snapshot.collection.nearest([framed(query) for query in queries], request, self.partial)
        return [[Found(*one) for one in found] for found in lists]

    def measure(self, query: Shape, positions: Sequence[int]) -> list[Found]:
        """The query against each of these shapes; at infinity where the bounds rule one out."""
        limits = self.search.comparison.limits
        found = self.snapshot.collection.compare(framed(query), positions, limits, self.partial)
        return [Found(*one) for one in found]
