"""What a search returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, overload

from shapekin._chance import ChanceTable, Reference
from shapekin._options import Comparison
from shapekin._shape import Shape
from shapekin._show import Plottable, Tabular
from shapekin._types import Metadata

if TYPE_CHECKING:
    from shapekin._align import Alignment
    from shapekin._correspond import Correspondence

MAX_LISTED = 10


@dataclass(frozen=True)
class Origin:
    """The search that a hit came from."""

    query: Shape
    comparison: Comparison
    partial: bool
    searched: int
    reference: Reference

    @cached_property
    def chances(self) -> ChanceTable:
        if self.partial:
            return self.reference.partial_chances(self.query, self.comparison)
        return self.reference.whole_chances(self.comparison.method, self.query.closed)


class Hit(Plottable):
    """One stored shape that a search found. It stays usable after the database is closed.

    `distance` is never negative, and 0 for a perfect fit. `shape` is the stored shape. The
    properties other than `key` and `metadata` are computed on first use.
    """

    __module__ = "shapekin"

    def __init__(
        self,
        shape: Shape,
        distance: float,
        mirrored: bool,
        origin: Origin,
    ) -> None:
        self.shape, self.distance, self.mirrored = shape, distance, mirrored
        self._origin = origin

    @property
    def key(self) -> str:
        assert self.shape.key is not None
        return self.shape.key

    @property
    def metadata(self) -> Metadata:
        return self.shape.metadata

    @cached_property
    def chance(self) -> float:
        """How likely one unrelated shape is to come this close."""
        return self._origin.chances.at(self.distance)

    @property
    def expected(self) -> float:
        """How many shapes searched would come this close by chance. Far below 1 is a match."""
        return self.chance * self._origin.searched

    @cached_property
    def alignment(self) -> "Alignment":
        """The query (`a`) aligned with the stored shape (`b`), within the search's bounds."""
        from shapekin._align import align_hit
        from shapekin._pairs import fits

        query, limits = self._origin.query, self._origin.comparison.limits
        placement = fits(query, [self.shape], limits)[0].placement if self._origin.partial else None
        return align_hit(query, self.shape, limits, self.mirrored, placement)

    @cached_property
    def correspondence(self) -> "Correspondence":
        """Which parts of the query (`a`) match which of the stored shape (`b`)."""
        query, limits = self._origin.query, self._origin.comparison.limits
        return self._origin.reference.parts.correspond(
            query, self.shape, limits=limits, mirrored=self.mirrored
        )

    @property
    def rotation(self) -> float:
        """Degrees from the query to the stored shape."""
        return self.alignment.rotation

    @property
    def scale(self) -> float:
        """The stored shape's size over the query's."""
        return self.alignment.scale

    @property
    def coverage(self) -> tuple[float, float]:
        """The matched share of the query's outline, and of the stored shape's."""
        return self.alignment.coverage

    def _summary(self) -> str:
        return f"{self.key!r}, distance {self.distance:.4g}{', mirrored' * self.mirrored}"

    def __repr__(self) -> str:
        return f"<Hit {self._summary()}>"


class Hits(Sequence[Hit], Tabular):
    """The hits for one query, best first, with ties in order of insertion."""

    __module__ = "shapekin"

    def __init__(self, hits: Iterable[Hit], query: Shape) -> None:
        self._hits, self.query = tuple(hits), query

    def __len__(self) -> int:
        return len(self._hits)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> "Hits": ...
    def __getitem__(self, index: int | slice) -> "Hit | Hits":
        return (
            Hits(self._hits[index], self.query) if isinstance(index, slice) else self._hits[index]
        )

    def __repr__(self) -> str:
        lines = [f"<Hits, {len(self)} for {self.query!r}"]
        lines += [f"  {i}. {hit._summary()}" for i, hit in enumerate(self._hits[:MAX_LISTED], 1)]
        lines += ["  ..."] * (len(self) > MAX_LISTED)
        return "\n".join(lines) + ">"
