"""Arrays of pixels of any type, checked and brought to one form."""

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._tracing.background import Bytes

MAX_PIXELS = 400_000_000

# Work on this many pixels at a time stays in the processor's cache.
BAND_PIXELS = 1 << 17


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ShapeError(
            f"the picture has {height * width:,} pixels, and the limit is {MAX_PIXELS:,}. "
            "Crop it or scale it down"
        )


def check_layout(shape: tuple[int, ...]) -> None:
    if 0 in shape or not (len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)):
        raise ShapeError(
            "expected a picture of (height, width) or (height, width, 1 to 4 channels), "
            f"not an array of shape {shape}"
        )
    check_size(*shape[:2])


def bands(height: int, width: int) -> list[slice]:
    rows = max(1, BAND_PIXELS // width)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def as_bytes(image: np.ndarray) -> Bytes:
    """Contiguous bytes. Wider types are stretched from their least value to their greatest."""
    if image.dtype == np.uint8:
        return np.ascontiguousarray(image)
    if image.dtype == bool:  # not a view: Pillow's True is a byte of 255
        return np.not_equal(image.view(np.uint8), 0, order="C").view(np.uint8)
    low, high = float(image.min()), float(image.max())
    if not np.isfinite(high - low):
        raise ShapeError("the picture holds NaN or infinity. Replace them with the ground's value")
    pixels = np.empty(image.shape, np.uint8)
    exact = np.result_type(image.dtype, np.float32)
    for rows in bands(*image.shape[:2]):
        band = np.subtract(image[rows], low, dtype=exact)
        band *= 255 / ((high - low) or 1)
        pixels[rows] = np.rint(band, out=band)
    return pixels
