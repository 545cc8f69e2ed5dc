"""One decoded picture of a file, and what the file says about its pixels."""

from typing import NamedTuple

import numpy as np

# Pixels whose sides differ by less than this ratio are square, and the difference is the rounding
# of a stated resolution. A higher ratio leaves real distortions in.
SQUARE_RATIO = 1.005
# No scanner's or camera's pixels are more oblong than this, so such a resolution is a writer's
# mistake. A lower ratio would ignore a fax's pixels, which are 2 to 1.
MOST_OBLONG_RATIO = 10


class PixelSize(NamedTuple):
    """The width of a pixel in the specimen, as a microscope's software states it."""

    width: float
    unit: str


class Page(NamedTuple):
    pixels: np.ndarray
    # The indices into a palette of colours, which may stand for labels.
    indices: np.ndarray | None = None
    is_lossy: bool = False
    # A pixel's height over its width.
    aspect: float = 1.0
    pixel_size: PixelSize | None = None


def pixel_aspect(x_resolution: float, y_resolution: float) -> float:
    """A pixel's height over its width, from the numbers of pixels in a unit of length."""
    if not (x_resolution > 0 and y_resolution > 0):
        return 1.0
    ratio = max(x_resolution / y_resolution, y_resolution / x_resolution)
    return x_resolution / y_resolution if SQUARE_RATIO < ratio <= MOST_OBLONG_RATIO else 1.0


def swaps_axes(orientation: int) -> bool:
    """Whether an orientation of TIFF or EXIF turns rows into columns."""
    return orientation in (5, 6, 7, 8)


def upright(page: Page, orientation: int) -> Page:
    """The page as a viewer shows it, given the orientation that TIFF or EXIF states."""

    def turned(array: np.ndarray) -> np.ndarray:
        if orientation in (2, 3, 7, 8):
            array = array[:, ::-1]
        if orientation in (3, 4, 6, 7):
            array = array[::-1]
        return array.swapaxes(0, 1) if swaps_axes(orientation) else array

    indices = None if page.indices is None else turned(page.indices)
    page = page._replace(pixels=turned(page.pixels), indices=indices)
    if not swaps_axes(orientation):
        return page
    size = page.pixel_size and PixelSize(page.pixel_size.width * page.aspect, page.pixel_size.unit)
    return page._replace(aspect=1 / page.aspect, pixel_size=size)
