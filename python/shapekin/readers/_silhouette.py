"""Finding the objects in an array of pixels."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapekin._core import tracing
from shapekin._errors import ShapeError, check_choice
from shapekin._types import Points

Background: TypeAlias = Literal["light", "dark"]
Bytes: TypeAlias = NDArray[np.uint8]

MAX_PIXELS = 400_000_000

# Dust is under this share of the largest piece. Lower keeps crumbs; higher loses small objects.
DUST_SHARE = 0.005
# A pinhole is under this share of its piece. A 2 mm hole in a 100 mm plate is just above it.
PINHOLE_SHARE = 0.0002
# Below this many pixels, a piece or a hole has no shape of its own.
LEAST_PIXELS = 5

# The ground of an object cropped tight holds the corners, or at least this share of the frame.
# Lower mistakes objects that cross the frame for ground.
CROPPED_GROUND = 0.15
# True is the object in a mask, however tight the crop, until it holds this share of the frame.
INVERTED_MASK = 0.9


class Silhouette(NamedTuple):
    """One object: its outer ring, then the rings inside it."""

    rings: list[Points]
    area: float


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ShapeError(
            f"the picture has {height * width:,} pixels, and the limit is {MAX_PIXELS:,}. "
            "Crop it or scale it down"
        )


def dust_limits(min_area: float | None) -> tuple[float, float, float]:
    if min_area is None:
        return LEAST_PIXELS, DUST_SHARE, PINHOLE_SHARE
    return min_area, 0, 0


def check_options(background: Background | None, min_area: float | None) -> None:
    check_choice("background", background, None, "light", "dark")
    if min_area is not None and not min_area >= 0:
        raise ValueError(f"min_area is a number of pixels, not {min_area!r}")


def find_objects(
    image: np.ndarray, background: Background | None = None, min_area: float | None = None
) -> list[Silhouette]:
    """The objects of a mask, or of a grey or colour picture with or without alpha."""
    is_mask = image.dtype == bool or (image.ndim == 2 and _holds_zeros_and_ones(image))
    if image.ndim == 2:
        image = image[:, :, None]
    elif image.shape[2] in (2, 4):
        alpha = image[:, :, -1:]
        if alpha.min() < alpha.max() / 2:
            image, background = alpha, "dark"
        else:
            image = image[:, :, :-1]
    pixels = _as_bytes(image)
    objects = _segment(pixels, background, is_mask, min_area)
    if not objects:
        size = "" if min_area is None else f" of {min_area:g} pixels or more"
        raise ShapeError(f"the picture is blank: no object{size} stands out from the ground")
    return objects


def _holds_zeros_and_ones(image: np.ndarray) -> bool:
    return bool(image[0].max() <= 1 and image.max() == 1 and image.min() == 0)


def _as_bytes(image: np.ndarray) -> Bytes:
    if image.dtype in (bool, np.uint8):
        return np.ascontiguousarray(image).view(np.uint8)
    low, high = float(image.min()), float(image.max())
    if not np.isfinite(high - low):
        raise ShapeError("the picture holds NaN or infinity. Replace them with the ground's value")
    pixels = np.empty(image.shape, np.uint8)
    scale = 255 / ((high - low) or 1)
    rows = max(1, 2**16 // image[0].size)  # a band at a time stays in the cache
    for top in range(0, len(image), rows):
        band = np.subtract(image[top : top + rows], low, dtype=np.float64)
        band *= scale
        pixels[top : top + rows] = np.rint(band, out=band)
    return pixels


def _frame(pixels: Bytes) -> Bytes:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _median(colours: Bytes) -> Bytes:
    median: Bytes = np.sort(colours, axis=0, kind="stable")[(len(colours) - 1) // 2]
    return median


def _segment(
    pixels: Bytes, background: Background | None, is_mask: bool, min_area: float | None
) -> list[Silhouette]:
    def against(ground: Bytes) -> tuple[list[Silhouette], Bytes, float]:
        contrast = tracing.contrast(pixels, [[value, 0, 0, 0, 0, 0] for value in ground.tolist()])
        level = tracing.choose_level(contrast)
        objects = tracing.trace(contrast, level, dust_limits(min_area))
        return [Silhouette(*found) for found in objects], contrast, level

    frame = _frame(pixels)
    if background is not None:
        return against(_stated_ground(pixels, frame, background))[0]
    objects, contrast, level = against(_median(frame))
    covered = _frame(contrast) > level
    share = np.count_nonzero(covered) / len(covered)
    if share == 0:
        return objects

    # What holds most of the frame may yet be an object that was cropped tight.
    size = np.array(contrast.shape[::-1])
    cornered = (contrast[[0, 0, -1, -1], [0, -1, 0, -1]] > level).all()
    if is_mask and _median(frame).any() and share > 1 - INVERTED_MASK:
        doubtful = True
    else:
        doubtful = (cornered or share > CROPPED_GROUND) and _are_offcuts(objects, size)
    if doubtful:
        others = against(_median(frame[covered]))[0]
        if len(others) == 1 and _sides_reached(others[0], size) == 4:
            return others
    return objects


def _stated_ground(pixels: Bytes, frame: Bytes, background: Background) -> Bytes:
    low, high = pixels.min(), pixels.max()
    light = frame.mean(axis=1) > (int(low) + int(high)) / 2
    ground = frame[light == (background == "light")]
    if len(ground):
        return _median(ground)
    return np.full(pixels.shape[2], high if background == "light" else low)


def _sides_reached(silhouette: Silhouette, size: np.ndarray) -> int:
    outline = silhouette.rings[0]
    return int((outline.min(axis=0) < 0.5).sum() + (outline.max(axis=0) > size - 1.5).sum())


def _are_offcuts(objects: list[Silhouette], size: np.ndarray) -> bool:
    """Whether these look like the scraps of ground that a tight crop leaves along the frame."""
    scraps = [found.area for found in objects if _sides_reached(found, size)]
    inner = len(objects) - len(scraps)
    return len(scraps) > max(1, inner) or (len(scraps) > 1 and not inner)
