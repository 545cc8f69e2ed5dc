from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapekin._base.types import Points

__all__ = [
    "flat_contrast",
    "photo_contrast",
    "photo_contrast_bytes",
    "shrink",
    "trace",
    "trace_labels",
]

# (height, width, channels), contiguous, with one channel or three.
_Pixels: TypeAlias = NDArray[np.uint8] | NDArray[np.float32]
# The fields of `AreaLimit`, for a piece and for a hole.
_AreaLimit: TypeAlias = tuple[float, float, float]
_DustLimits: TypeAlias = tuple[_AreaLimit, _AreaLimit]
# The fields of each `Silhouette`, and then the numbers of specks and of pinholes.
_Trace: TypeAlias = tuple[list[tuple[list[Points], float, bool]], int, int]

def flat_contrast(pixels: NDArray[np.uint8], colour: bytes) -> NDArray[np.uint8]:
    """Each pixel's greatest difference from `colour` in any channel."""

def shrink(pixels: _Pixels, block: int) -> NDArray[np.float32]:
    """The mean of each square of `block` pixels a side. The last squares may be smaller."""

def photo_contrast(
    pixels: _Pixels, background: NDArray[np.float32], offset: float, brightness_weight: float
) -> NDArray[np.float32]:
    """Each pixel's distance from a background that is given as a coarse grid of tones."""

def photo_contrast_bytes(
    pixels: _Pixels,
    background: NDArray[np.float32],
    offset: float,
    brightness_weight: float,
    scale: float,
) -> NDArray[np.uint8]:
    """`photo_contrast` times `scale`, rounded and clipped."""

def trace(
    contrast: NDArray[np.uint8], level: float, clear_level: float, dust: _DustLimits
) -> _Trace: ...
def trace_labels(labels: NDArray[np.uint32], dust: _DustLimits) -> list[tuple[int, _Trace]]: ...
