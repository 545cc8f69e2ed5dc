from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapekin._base.types import Points

__all__ = ["choose_level", "contrast", "trace", "trace_labels"]

# The least area in pixels, and the least shares for a piece and for a hole.
_Dust: TypeAlias = tuple[float, float, float]
# Each object's rings, outermost first, and its area.
_Objects: TypeAlias = list[tuple[list[Points], float]]

def contrast(pixels: NDArray[np.uint8], ground: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Each pixel's difference from a ground given as a coarse picture."""

def choose_level(contrast: NDArray[np.uint8]) -> float: ...
def trace(contrast: NDArray[np.uint8], level: float, dust: _Dust) -> _Objects: ...
def trace_labels(labels: NDArray[np.uint32], dust: _Dust) -> list[tuple[int, _Objects]]: ...
