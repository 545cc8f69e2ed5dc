"""One generation of a database, as searches see it.

A shape's *position* counts through the segments in order of insertion, removed shapes included.
Row numbers are permanent; positions hold within one snapshot.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shapekin._base.batches import MAX_BATCH_ITEMS, timed_batches
from shapekin._base.filters import Condition, Where
from shapekin._base.lazy import lazy_property
from shapekin._base.metadata import KIND_FIELD, SCALARS
from shapekin._base.progress import progress
from shapekin._base.types import Bools, Integers, Metadata
from shapekin._core.search import Collection
from shapekin._shape.shape import Shape
from shapekin._store.catalog import Catalog, Head, StaleSnapshot
from shapekin._store.segments import LiveSegment, SegmentFiles

# How many conditions each segment remembers the answer to, at a byte for each shape.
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
        self.catalog = catalog
        self.head = head
        self.segments = segments
        self.files = files
        self.caches = caches  # is shared by all generations
        self.collection = Collection([live.segment for live in segments])
        self.alive: Bools = _joined([live.alive for live in segments], bool)

    @lazy_property
    def rows(self) -> Integers:
        """The row at each position."""
        return _joined([live.rows for live in self.segments], np.int64)

    @lazy_property
    def closed(self) -> Bools:
        return _joined([live.kinds[0] for live in self.segments], bool)

    @lazy_property
    def units(self) -> NDArray[np.float32]:
        """The metres in the unit of the shape at each position, or 0 if it has none."""
        return _joined([live.kinds[1] for live in self.segments], np.float32)

    @lazy_property
    def has_units(self) -> Bools:
        return self.units > 0

    @lazy_property
    def kinds(self) -> set[bool]:
        """The values of `closed` among the stored shapes."""
        closed = np.count_nonzero(self.closed & self.alive)
        return {
            kind for kind, count in [(True, closed), (False, self.head.shapes - closed)] if count
        }

    def select(self, where: Where, exclude: Sequence[str] = ()) -> Bools:
        """For each position, whether a shape is there and passes. The array may be shared."""
        selected = self.alive
        for condition in where:
            selected = selected & self._meeting(condition)
        if exclude:
            rows = np.array(list(self.catalog.rows_of(exclude).values()), np.int64)
            selected = selected.copy()
            selected[self.rows.searchsorted(rows[rows <= self.head.last_row])] = False
        return selected

    def count(self, flags: Bools) -> int:
        """How many positions are flagged. A plain search flags all that are alive."""
        return self.head.shapes if flags is self.alive else int(np.count_nonzero(flags))

    def confirm(self, where: Where, positions: Sequence[int] | Integers) -> None:
        """Test what the catalog's index of fields selected against the shapes' own metadata."""
        if where:
            for start in range(0, len(positions), MAX_BATCH_ITEMS):
                batch = positions[start : start + MAX_BATCH_ITEMS]
                confirm_passing(where, self.metadata(batch))

    def _meeting(self, condition: Condition) -> Bools:
        meeting = self.having(condition)
        if condition.field == KIND_FIELD:
            terms = condition.terms
            by_kind = (self.closed & ("true" in terms)) | (~self.closed & ("false" in terms))
            meeting |= by_kind & ~self.having(KIND_FIELD)
        return meeting

    def having(self, wanted: Condition | str) -> Bools:
        """Which shapes meet a condition, or have any value in a named field.

        Each segment remembers its answer, which holds for later commits until one annotates.
        """
        head = self.head

        def is_answered(live: LiveSegment) -> bool:
            known = live.filters.get(wanted)
            return known is not None and head.last_annotated <= known[0] <= head.generation

        def look_up(after: int) -> Integers:
            is_annotated = self.catalog.head().last_annotated > head.generation
            if is_annotated or len(self.catalog.removed_since(head.generation)):
                raise StaleSnapshot
            return self.catalog.rows_with(wanted, after)

        with self.catalog.connection.lock:
            if unanswered := [live for live in self.segments if not is_answered(live)]:
                after = unanswered[0].stamp.after
                rows = self.catalog.in_one_commit(lambda: look_up(after))
                for live in unanswered:
                    if len(live.filters) == MAX_FILTERS:
                        live.filters.clear()
                    live.filters[wanted] = head.generation, np.isin(live.rows, rows)
            return _joined([live.filters[wanted][1] for live in self.segments], bool)

    def metadata(self, positions: Sequence[int] | Integers) -> list[Metadata]:
        return self.catalog.metadata_at(self._rows_at(positions))

    def passing(self, where: Where) -> Iterator[list[Shape]]:
        """The shapes that pass a filter, a batch at a time."""
        positions = np.flatnonzero(self.select(where)).tolist()
        with progress("Reading", len(positions)) as advance:
            for batch in timed_batches(positions):
                shapes = self.shapes(batch)
                confirm_passing(where, (shape.metadata for shape in shapes))
                yield shapes
                advance(len(batch))

    def keys_passing(self, where: Where) -> list[str]:
        positions = np.flatnonzero(self.select(where))
        self.confirm(where, positions)
        return self.keys(positions)

    def keys(self, positions: Sequence[int] | Integers) -> list[str]:
        return self.catalog.keys_at(self._rows_at(positions))

    def shapes(self, positions: Sequence[int] | Integers) -> list[Shape]:
        return self.catalog.shapes_at(self._rows_at(positions))

    def _rows_at(self, positions: Sequence[int] | Integers) -> list[int]:
        rows: list[int] = self.rows[np.asarray(positions, np.int64)].tolist()
        return rows


def confirm_passing(where: Where, selected: Iterable[Metadata]) -> None:
    """A shape that fails its filter has been annotated since, or else the catalog is damaged."""
    for metadata in selected:
        for condition in where:
            is_by_kind = condition.field == KIND_FIELD and not isinstance(
                metadata.get(KIND_FIELD, []), SCALARS
            )
            if not (is_by_kind or condition.accepts(metadata)):
                raise StaleSnapshot


def _joined(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate([*arrays, np.empty(0, dtype)])
