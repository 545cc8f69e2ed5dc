"""Finding the objects in an array of pixels."""

from typing import NamedTuple

import numpy as np

from shapekin._base.errors import ShapeError, check_choice, option_error
from shapekin._base.messages import Option
from shapekin._base.types import Points
from shapekin._core import tracing
from shapekin._tracing.background import (
    Background,
    Bytes,
    Ground,
    find_ground,
    frame_of,
    median_colour,
    stated_colour,
)
from shapekin._tracing.pixels import as_bytes

# Dust is under this share of the largest piece. Lower keeps crumbs; higher loses small objects.
DUST_SHARE = 0.005
# A pinhole is under this share of its piece. A 2 mm hole in a 100 mm plate is just above it.
PINHOLE_SHARE = 0.0002
# An object is shaded if the level is under this share of its contrast. Its cracks look like ground,
# so its pinholes may be this many times larger.
SHADED = 0.35
SHADED_PINHOLES = 2.5
# Below this many pixels, a piece or a hole of a picture has no shape of its own.
LEAST_PIXELS = 5
# Where nothing stands well clear of the noise, its own peaks reach about this size.
LEAST_PIXELS_IN_NOISE = 100

# The level stays this many times above the ground's noise. Lower finds objects on blank paper;
# higher loses faint ones.
NOISE_MARGIN = 5.0
# On a ground other than black, less contrast than this is the rounding of compression.
LEAST_LEVEL = 3.5
# A ground with more noise than this, even after smoothing, is a scene.
BUSIEST_GROUND = 20.0

# A picture with less than this share transparent has only rounded corners or stray pixels.
STRAY_ALPHA = 0.005

# The ground of an object cropped tight holds the corners, or at least this share of the frame.
# Lower mistakes objects that cross the frame for ground.
CROPPED_GROUND = 0.15
# True is the object in a mask, however tight the crop, until it holds this share of the frame.
INVERTED_MASK = 0.9


class Silhouette(NamedTuple):
    """One object: its outer ring, then the rings inside it."""

    rings: list[Points]
    area: float


class Segmentation(NamedTuple):
    objects: list[Silhouette]
    covered: np.ndarray  # which pixels of the frame are not ground
    noise: float


def check_tracing_options(background: Background | None, min_area: float | None) -> None:
    check_choice("background", background, None, "light", "dark")
    if min_area is not None and not min_area >= 0:
        raise option_error("min_area", f"must be 0 or more, not {min_area!r}")


def dust_limits(min_area: float | None, least: float = LEAST_PIXELS) -> tuple[float, float, float]:
    return (least, DUST_SHARE, PINHOLE_SHARE) if min_area is None else (min_area, 0, 0)


def trace_region(mask: np.ndarray, min_area: float | None = None) -> list[Points]:
    """The rings of an annotation's mask, where True is the object beyond doubt."""
    objects = tracing.trace(as_bytes(mask), 0.5, dust_limits(min_area, least=0))
    return [ring for rings, _ in objects for ring in rings]


def find_objects(
    image: np.ndarray, background: Background | None = None, min_area: float | None = None
) -> list[Silhouette]:
    """The objects of a mask, or of a grey or colour picture with or without alpha."""
    image = np.atleast_3d(image)
    if image.shape[2] in (1, 3):
        return _find_by_colour(image, background, min_area)
    alpha = np.ascontiguousarray(image[:, :, -1:])
    clear = np.count_nonzero(alpha < alpha.max() / 2) / alpha.size
    if clear < STRAY_ALPHA:
        try:
            return _find_by_colour(_without_alpha(image), background, min_area)
        except ShapeError:
            if not clear:
                raise
    return _find_by_colour(alpha, "dark", min_area)


def _without_alpha(image: np.ndarray) -> np.ndarray:
    # Channel by channel is several times faster than one copy with a short inner loop.
    return np.stack([image[:, :, channel] for channel in range(image.shape[2] - 1)], axis=2)


def _find_by_colour(
    image: np.ndarray, background: Background | None, min_area: float | None
) -> list[Silhouette]:
    pixels = as_bytes(image)
    if background is None:
        objects, _, noise = _segment_by_frame(image, pixels, min_area)
    else:
        colour = stated_colour(pixels, background)
        share = (np.abs(frame_of(pixels) - colour.astype(int)) < np.ptp(pixels) / 2).mean()
        objects, _, noise = _segment(pixels, colour, min_area, share)
    if noise > BUSIEST_GROUND:
        raise ShapeError(
            "there is no uniform background at the image's border. Crop it or mask it, or pass ",
            Option("background", "light"),
            " or 'dark'",
        )
    if not objects:
        size = "" if min_area is None else f" of {min_area:g} pixels or more"
        raise ShapeError(f"the picture is blank: no object{size} stands out from the ground")
    return objects


def _segment(pixels: Bytes, colour: Bytes, min_area: float | None, share: float) -> Segmentation:
    def measure() -> tuple[Ground, Bytes, float]:
        ground = find_ground(pixels, colour, share)
        contrast = ground.contrast(pixels)
        return ground, contrast, tracing.choose_level(contrast)

    ground, contrast, level = measure()
    if level < NOISE_MARGIN * ground.noise:
        pixels = _smoothed(pixels)
        ground, contrast, level = measure()
    floor = max(NOISE_MARGIN * ground.noise, LEAST_LEVEL if colour.max() > 1 else 0)
    least: float = LEAST_PIXELS if level >= floor else LEAST_PIXELS_IN_NOISE
    level = max(level, floor)
    if ground.is_straddled(pixels, level):
        contrast = _without_seams(contrast)
    least, piece_share, hole_share = dust_limits(min_area, least)
    if level < SHADED * contrast.max():
        hole_share *= SHADED_PINHOLES
    objects = tracing.trace(contrast, level, (least, piece_share, hole_share))
    return Segmentation(
        [Silhouette(*found) for found in objects], frame_of(contrast) > level, ground.noise
    )


def _without_seams(contrast: Bytes) -> Bytes:
    """Between a light part of an object and a dark one runs a line of the ground's own tone."""
    from scipy.ndimage import grey_closing

    closed: Bytes = grey_closing(contrast, size=5 + max(contrast.shape) // 1000 * 2)
    return closed


def _smoothed(pixels: Bytes) -> Bytes:
    from PIL import Image, ImageFilter

    image = Image.fromarray(pixels[:, :, 0] if pixels.shape[2] == 1 else pixels)
    return np.asarray(image.filter(ImageFilter.BoxBlur(2))).reshape(pixels.shape)


def _segment_by_frame(image: np.ndarray, pixels: Bytes, min_area: float | None) -> Segmentation:
    """The ground is what holds most of the frame, unless that is an object cropped tight."""
    frame = frame_of(pixels)
    colour = median_colour(frame)
    first = _segment(pixels, colour, min_area, 1.0)
    share = np.count_nonzero(first.covered) / len(frame)
    if share == 0:
        return first

    size = np.array(pixels.shape[1::-1])
    cornered = bool(first.covered[[0, size[0] - 1, size[0], 2 * size[0] - 1]].all())
    if (share > 1 - INVERTED_MASK and colour.any() and _is_mask(image)) or (
        (cornered or share > CROPPED_GROUND) and _are_offcuts(first.objects, size, cornered)
    ):
        second = _segment(pixels, median_colour(frame[first.covered]), min_area, share)
        if len(second.objects) == 1 and _sides_reached(second.objects[0], size) == 4:
            return second
    return first


def _is_mask(image: np.ndarray) -> bool:
    return bool(image.max() == 1 and ((image == 0) | (image == 1)).all())


def _sides_reached(silhouette: Silhouette, size: np.ndarray) -> int:
    outline = silhouette.rings[0]
    return int((outline.min(axis=0) < 0.5).sum() + (outline.max(axis=0) > size - 1.5).sum())


def _are_offcuts(objects: list[Silhouette], size: np.ndarray, cornered: bool) -> bool:
    """Whether these look like the scraps of ground that a tight crop leaves along the frame."""
    sides = [_sides_reached(found, size) for found in objects]
    inner = sides.count(0)  # many of these are a field of objects, some cut by the frame
    scraps = len(sides) - inner
    return scraps > 1 and max(sides) < 4 and (cornered or inner <= scraps / 2)
