from collections.abc import Sequence

from shapekin._types import Points

__all__ = ["layout", "pack", "vector_levels"]

def pack(contours: Sequence[Points], closed: bool) -> bytes: ...
def layout(packed: bytes) -> tuple[bool, list[tuple[int, int]]]:
    """Whether the shape is closed, and the bytes at which each contour starts and stops."""

def vector_levels() -> list[str]:
    """The values of SHAPEKIN_SIMD that this processor can run, best first."""
