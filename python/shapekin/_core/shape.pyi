from collections.abc import Sequence
from typing import TypeAlias

from shapekin._base.types import Points

__all__ = ["contour_spans", "crc32", "pack", "repeated_points", "vector_levels"]

# The fields of `shapekin._shape.pose.PoseLimits` and `Framed`, which Rust reads by position.
_PoseLimits: TypeAlias = tuple[bool, float, float, bool, float]
_Framed: TypeAlias = tuple[bytes, int, float]

def pack(contours: Sequence[Points], closed: bool) -> bytes: ...
def contour_spans(packed: bytes) -> list[tuple[int, int]]:
    """The bytes at which each contour starts and stops."""

def repeated_points(packed: bytes) -> int:
    """How many points of the main contour are the same as an earlier one."""

def crc32(text: str, points: bytes) -> int:
    """zlib's checksum of the text in UTF-8 and then the points, which is several times as fast."""

def vector_levels() -> list[str]:
    """The values of SHAPEKIN_SIMD that this processor can run, best first."""
