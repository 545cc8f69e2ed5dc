from collections.abc import Sequence
from pathlib import Path
from typing import Self, final

import numpy as np
from numpy.typing import NDArray

from shapekin._options import Request
from shapekin._pose import Framed, PoseLimits
from shapekin._types import Flags, Floats, Integers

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

class DamagedSegment(Exception): ...

@final
class Segment:
    def __new__(cls, path: Path, stamp: bytes) -> Self: ...
    def __len__(self) -> int: ...
    def is_damaged(self) -> bool: ...
    def rows(self) -> Integers: ...
    def kinds(self) -> tuple[Flags, Flags]:
        """Which shapes are closed, and which have units."""

    def save(self, path: Path) -> None: ...

@final
class SegmentBuilder:
    def __new__(cls) -> Self: ...
    def __len__(self) -> int: ...
    def add_shapes(self, rows: Sequence[int], shapes: Sequence[Framed]) -> None: ...
    def add_segment(self, segment: Segment, keep: Flags) -> None: ...
    def write(self, path: Path, stamp: bytes) -> None: ...
    def in_memory(self, stamp: bytes) -> Segment: ...

@final
class Collection:
    def __new__(cls, segments: Sequence[Segment]) -> Self: ...
    def nearest(
        self, queries: Sequence[Framed], wanted: Request, partial: bool
    ) -> list[list[tuple[int, float, bool]]]:
        """For each query, the position, distance and mirroring of each hit."""

    def nearest_to_stored(
        self, positions: Sequence[int], wanted: Request
    ) -> tuple[Integers, NDArray[np.float32]]:
        """A row of positions and one of distances for each shape, padded with -1 and infinity."""

    def compare(
        self, query: Framed, positions: Sequence[int], limits: PoseLimits, partial: bool = False
    ) -> list[tuple[int, float, bool]]: ...
    def fill_table(
        self, table: Floats, positions: Sequence[int], rows: tuple[int, int], limits: PoseLimits
    ) -> None:
        """Fill these rows of a square table right of the diagonal, and their mirror image."""

def place(
    query: Framed, shapes: Sequence[Framed], limits: PoseLimits
) -> list[tuple[float, bool, int, list[list[float]]] | None]:
    """For each shape: the partial distance, whether mirrored, its contour, and the transform."""

def part_codes(packed: bytes) -> NDArray[np.uint8]: ...
