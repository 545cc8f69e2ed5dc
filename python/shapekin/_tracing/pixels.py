"""Arrays of pixels of any type: their checks, their limit, and the forms that Rust takes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shapekin._base.arrays import numeric_array
from shapekin._base.errors import ShapeError

Bytes: TypeAlias = NDArray[np.uint8]
Singles: TypeAlias = NDArray[np.float32]

MAX_PIXELS = 400_000_000
# Red, green, blue and alpha.
MAX_CHANNELS = 4

# Large pictures are converted this many pixels at a time. A larger band falls out of the
# processor's cache, and a smaller one spends its time in Python.
BAND_PIXELS = 1 << 17


def check_size(height: int, width: int) -> None:
    """Refuse a picture that is past the limit. Call this before the pixels are decoded."""
    if height * width > MAX_PIXELS:
        raise ShapeError(
            f"the picture has {height * width:,} pixels, and the limit is {MAX_PIXELS:,}. "
            "Crop it or scale it down"
        )


def picture_array(image: ArrayLike) -> np.ndarray:
    """A picture in memory as an array, which is checked but not copied."""
    if getattr(image, "mode", None) == "1":
        # NumPy makes booleans of Pillow's black and white, but white need not be the object.
        return np.asarray(image).astype(np.uint8) * 255
    array = numeric_array(image)
    has_channels = array.ndim == 3 and array.shape[2] <= MAX_CHANNELS
    if array.size == 0 or not (array.ndim == 2 or has_channels):
        raise ShapeError(
            f"expected a picture of (height, width) or (height, width, 1 to {MAX_CHANNELS} "
            f"channels), not an array of shape {array.shape}"
        )
    check_size(*array.shape[:2])
    return array


def bands(height: int, width: int) -> list[slice]:
    """The rows of a picture, cut into slices of about `BAND_PIXELS`."""
    rows = max(1, BAND_PIXELS // width)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def sampled_rows(image: np.ndarray, count: int) -> np.ndarray:
    """At least `count` evenly spaced rows, or all of them if there are few."""
    return image[:: max(1, len(image) // count)]


def border_of(image: np.ndarray) -> np.ndarray:
    """The pixels of the top row, the bottom row, the left column and the right column."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def median_colour(colours: np.ndarray) -> np.ndarray:
    """The median of each channel. It is a value that occurs, and never the mean of two."""
    median: np.ndarray = np.sort(colours, axis=0, kind="stable")[(len(colours) - 1) // 2]
    return median


def value_range(image: np.ndarray) -> tuple[float, float]:
    """The least and the greatest value, which must be finite."""
    low = float(image.min())
    high = float(image.max())
    if not np.isfinite(high - low):
        raise ShapeError(
            "the picture holds NaN or infinity. Replace them with the background's value"
        )
    return low, high


def mask_bytes(mask: np.ndarray) -> Bytes:
    """Contiguous bytes that are 1 where the mask is set, and 0 elsewhere."""
    # A view would not do, since the True of an array from Pillow is a byte of 255.
    values = mask.view(np.uint8) if mask.dtype == bool else mask
    result: Bytes = np.not_equal(values, 0, order="C").view(np.uint8)
    return result


def stretched(image: np.ndarray, low: float, high: float, dtype: type[np.number]) -> np.ndarray:
    """A contiguous copy in which `low` is 0 and `high` is 255. Bytes are clipped to that range."""
    result = np.empty(image.shape, dtype)
    exact_type = np.result_type(image.dtype, np.float32)
    for rows in bands(*image.shape[:2]):
        band = np.subtract(image[rows], low, dtype=exact_type)
        band *= 255 / ((high - low) or 1)
        if dtype is np.uint8:
            np.rint(band.clip(0, 255, out=band), out=band)
        result[rows] = band
    return result
