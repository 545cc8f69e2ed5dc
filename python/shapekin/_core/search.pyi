from collections.abc import Sequence
from pathlib import Path
from typing import Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from shapekin._base.types import Bools, Floats, Integers
from shapekin._core.shape import _Framed, _PoseLimits

__all__ = [
    "DESCRIPTOR_VERSION",
    "Collection",
    "DamagedSegment",
    "Segment",
    "SegmentBuilder",
    "part_codes",
    "place",
]

DESCRIPTOR_VERSION: int

# The fields of `shapekin._search.options.IndexRequest`.
_Request: TypeAlias = tuple[int, float, bool, _PoseLimits, Bools]

class DamagedSegment(Exception): ...

@final
class Segment:
    def __new__(cls, path: Path, stamp: bytes) -> Self: ...
    def __len__(self) -> int: ...
    def is_damaged(self) -> bool: ...
    def rows(self) -> Integers: ...
    def kinds(self) -> tuple[Bools, NDArray[np.float32]]:
        """Which shapes are closed, and the metres in each one's unit, or 0 if it has none."""

    def save(self, path: Path) -> None: ...

@final
class SegmentBuilder:
    def __new__(cls) -> Self: ...
    def __len__(self) -> int: ...
    def add_shapes(self, rows: Sequence[int], shapes: Sequence[_Framed]) -> None: ...
    def add_segment(self, segment: Segment, keep: Bools) -> None: ...
    def finish(self, stamp: bytes) -> Segment:
        """The segment, in memory. The builder is left empty."""

@final
class Collection:
    def __new__(cls, segments: Sequence[Segment]) -> Self: ...
    def nearest(
        self, queries: Sequence[_Framed], wanted: _Request, partial: bool
    ) -> list[list[tuple[int, float, bool]]]:
        """For each query, the position, distance and mirroring of each hit."""

    def nearest_to_stored(
        self, positions: Sequence[int], wanted: _Request
    ) -> tuple[Integers, NDArray[np.float32]]:
        """A row of positions and one of distances for each shape, padded with -1 and infinity."""

    def maybe_within(
        self, queries: Sequence[tuple[_Framed, float]], allowed: Bools, count: int
    ) -> list[list[int]]:
        """For each query and tolerance, the first `count` positions that may be within it."""

    def compare(
        self, query: _Framed, positions: Sequence[int], limits: _PoseLimits, partial: bool = False
    ) -> list[tuple[int, float, bool]]: ...
    def fill_matrix(
        self, table: Floats, positions: Sequence[int], rows: tuple[int, int], limits: _PoseLimits
    ) -> None:
        """Fill these rows of a square table right of the diagonal, and their mirror image."""

def place(
    query: _Framed, shapes: Sequence[_Framed], limits: _PoseLimits
) -> list[tuple[float, bool, int, int, list[list[float]]] | None]:
    """For each shape: the partial distance, whether mirrored, both contours, and the transform."""

def part_codes(packed: bytes) -> NDArray[np.uint8]: ...
