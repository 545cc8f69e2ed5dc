"""The contrast of a picture whose grey value of division the user has chosen."""

import numpy as np

from shapekin._tracing.contrast import Contrast
from shapekin._tracing.dust import PHOTO_DUST
from shapekin._tracing.options import Background
from shapekin._tracing.pixels import bands, border_of, value_range

# The weights of red, green and blue in grey, in thousandths, from ITU-R BT.601. Pillow and OpenCV
# use the same.
GREY_WEIGHTS = np.array([299, 587, 114], np.float32)

# The contrast that the threshold becomes. Half of the bytes lie on either side of it.
LEVEL = 127.5


def threshold_contrast(
    image: np.ndarray, threshold: float, background: Background | None
) -> Contrast:
    """Pixels above `threshold` are light and the rest dark. Most of the border is background."""
    low, high = value_range(image)
    if background is None:
        is_light = _grey(border_of(image)) > threshold
        background = "light" if is_light.mean() > 0.5 else "dark"
    # The nearer extreme sets the scale, so that a hot pixel cannot flatten the edges.
    reach = min(threshold - low, high - threshold)
    scale = LEVEL / (reach if reach > 0 else (high - low) or 1)
    values = np.empty(image.shape[:2], np.uint8)
    for rows in bands(*image.shape[:2]):
        excess = (_grey(image[rows]) - threshold) * scale
        # Rounding up keeps every pixel on its own side of the level.
        lightness = np.clip(np.ceil(excess) + int(LEVEL), 0, 255)
        values[rows] = lightness if background == "dark" else 255 - lightness
    return Contrast(values, LEVEL, PHOTO_DUST)


def _grey(pixels: np.ndarray) -> np.ndarray:
    exact = pixels.astype(np.result_type(pixels.dtype, np.float32))
    if pixels.shape[-1] == 1:
        return exact[..., 0]
    grey: np.ndarray = exact @ GREY_WEIGHTS / GREY_WEIGHTS.sum()
    return grey
