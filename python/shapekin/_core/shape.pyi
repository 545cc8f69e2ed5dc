from collections.abc import Sequence
from typing import TypeAlias

from shapekin._base.types import Points

__all__ = ["layout", "pack", "vector_levels"]

# The fields of `shapekin._shape.pose.PoseLimits` and `Framed`, which Rust reads by position.
_PoseLimits: TypeAlias = tuple[bool, float, float, bool, float]
_Framed: TypeAlias = tuple[bytes, int, float]

def pack(contours: Sequence[Points], closed: bool) -> bytes: ...
def layout(packed: bytes) -> tuple[bool, list[tuple[int, int]]]:
    """Whether the shape is closed, and the bytes at which each contour starts and stops."""

def vector_levels() -> list[str]:
    """The values of SHAPEKIN_SIMD that this processor can run, best first."""
