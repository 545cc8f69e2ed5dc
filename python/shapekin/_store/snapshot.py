"""One generation of a database, as searches see it.

A shape's *position* counts through the segments in order of insertion, removed shapes included.
Positions hold within one snapshot only; rows hold for ever.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from shapekin._base.metadata import Where
from shapekin._base.types import Bools, Integers
from shapekin._core.search import Collection
from shapekin._shape.shape import Shape
from shapekin._store.catalog import Catalog, Head, RowRemoved
from shapekin._store.segments import LiveSegment, SegmentFiles

# Filters remembered, at a byte for each shape.
MAX_FILTERS = 32


class Snapshot:
    def __init__(
        self,
        catalog: Catalog,
        head: Head,
        segments: Sequence[LiveSegment],
        files: SegmentFiles,
        caches: dict[Any, Any],
    ) -> None:
        self.catalog, self.head, self.segments, self.files = catalog, head, segments, files
        self.caches = caches  # shared by every generation, for what is updated and not rebuilt
        self.collection = Collection([live.segment for live in segments])
        self.alive: Bools = _joined([live.alive for live in segments], bool)

    @cached_property
    def rows(self) -> Integers:
        """The row at each position."""
        return _joined([live.rows for live in self.segments], np.int64)

    @cached_property
    def closed(self) -> Bools:
        return _joined([live.kinds[0] for live in self.segments], bool)

    @cached_property
    def has_units(self) -> Bools:
        return _joined([live.kinds[1] for live in self.segments], bool)

    @cached_property
    def kinds(self) -> set[bool]:
        """The values of `closed` among the stored shapes."""
        closed = np.count_nonzero(self.closed & self.alive)
        return {
            kind for kind, count in [(True, closed), (False, self.head.shapes - closed)] if count
        }

    def select(self, where: Where, exclude: Sequence[str] = ()) -> Bools:
        """For each position, whether a shape is there and passes. The array may be shared."""
        selected = self.alive
        for field, terms in where:
            selected = selected & self._meeting(field, terms)
        if exclude:
            rows = np.array(list(self.catalog.rows_of(exclude).values()), np.int64)
            selected = selected.copy()
            selected[self.rows.searchsorted(rows[rows <= self.head.last_row])] = False
        return selected

    def _meeting(self, field: str, terms: tuple[str, ...]) -> Bools:
        meeting = self.having(field, terms)
        if field == "closed":  # every shape has this field, unless its metadata has its own
            by_kind = (self.closed & ("true" in terms)) | (~self.closed & ("false" in terms))
            meeting |= by_kind & ~self.having(field, None)
        return meeting

    def having(self, field: str, terms: tuple[str, ...] | None) -> Bools:
        """Rows never change, so a segment's answer holds for later commits, though not earlier."""
        condition, now = (field, terms), self.head.generation
        with self.catalog.connection.lock:
            unanswered = [
                live
                for live in self.segments
                if condition not in live.filters or live.filters[condition][0] > now
            ]
            if unanswered:
                with self.catalog.reading():
                    if len(self.catalog.removed_since(now)):
                        raise RowRemoved
                    rows = self.catalog.rows_with(field, terms, unanswered[0].stamp.after)
                for live in unanswered:
                    if len(live.filters) == MAX_FILTERS:
                        live.filters.clear()
                    live.filters[condition] = now, np.isin(live.rows, rows)
            return _joined([live.filters[condition][1] for live in self.segments], bool)

    def keys(self, positions: Sequence[int] | Integers) -> list[str]:
        return self.catalog.keys_at(self._rows_at(positions))

    def shapes(self, positions: Sequence[int] | Integers) -> list[Shape]:
        return self.catalog.shapes_at(self._rows_at(positions))

    def _rows_at(self, positions: Sequence[int] | Integers) -> list[int]:
        rows: list[int] = self.rows[np.asarray(positions, np.int64)].tolist()
        return rows


def _joined(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate([*arrays, np.empty(0, dtype)])
