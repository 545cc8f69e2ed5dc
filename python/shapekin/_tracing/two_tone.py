"""Masks, drawings and other pictures of two flat tones, which need no model of their light."""

from functools import reduce

import numpy as np

from shapekin._core import tracing
from shapekin._tracing.contrast import Contrast
from shapekin._tracing.dust import DRAWN_DUST
from shapekin._tracing.pixels import border_of, median_colour, sampled_rows, stretched, value_range

# A picture is judged from about this many of its rows. Fewer miss small objects of a third tone,
# and more only cost time.
SURVEYED_ROWS = 48

# A pixel has one of the two tones if it is within this share of the step between them. A lower
# value takes the ringing of JPEG for a third tone, and a higher one takes a photo for a mask.
TONE_TOLERANCE = 1 / 8

# Each edge that a row crosses may bring this many pixels that lie between the tones, as
# antialiasing does, and this many that only nearly match the background, as JPEG does. Lower
# values send such masks the slower way of photos, and higher ones overlook a pale object.
BLURRED_PIXELS_PER_EDGE = 4
RINGING_PIXELS_PER_EDGE = 24
# At least this share of the pixels equal their neighbour. A lower share takes a quiet scan for a
# mask, and a higher one sends small masks in JPEG the way of photos.
FLAT_SHARE = 0.5


def two_tone_contrast(
    image: np.ndarray, colour: np.ndarray | None, share: float
) -> Contrast | None:
    """The contrast with a flat background of `colour`, or None if the picture is not two-toned.

    `share` is how much of the border the background is thought to hold. Without a colour, the
    background is what holds most of the border.
    """
    border = border_of(image)
    if colour is None:
        colour = median_colour(border)
    if np.count_nonzero(border == colour) < min(share, 0.5) * border.size:
        return None
    rows = sampled_rows(image, SURVEYED_ROWS)
    differences = _differences(rows, colour)
    if not differences.any():
        rows = image
        differences = _differences(rows, colour)
    tone = _object_tone(differences)
    if tone is None:
        return None

    if image.dtype != np.uint8:
        low, high = value_range(np.append(value_range(rows), colour))
        image = stretched(image, low, high, np.uint8)
        colour = stretched(colour.reshape(1, 1, -1), low, high, np.uint8).ravel()
        tone *= 255 / ((high - low) or 1)
    values = tracing.flat_contrast(np.ascontiguousarray(image), colour.tobytes())
    return Contrast(values, tone / 2, DRAWN_DUST)


def _differences(rows: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Each pixel's greatest difference from `colour` in any channel, in reading order."""
    if rows.dtype == np.uint8:
        return tracing.flat_contrast(np.ascontiguousarray(rows), colour.tobytes()).ravel()
    channels = np.abs(np.subtract(rows, colour, dtype=np.float64)).reshape(-1, len(colour)).T
    differences: np.ndarray = reduce(np.maximum, channels)
    return differences


def _object_tone(differences: np.ndarray) -> float | None:
    """The objects' one difference from the background, or None if they have several."""
    step = differences.max()
    differing = np.count_nonzero(differences)
    if np.count_nonzero(differences == step) >= differing:
        return float(step)
    if np.count_nonzero(differences[1:] == differences[:-1]) < FLAT_SHARE * len(differences):
        return None
    is_object = differences >= (1 - TONE_TOLERANCE) * float(step)
    has_a_tone = is_object | (differences <= TONE_TOLERANCE * float(step))
    sides = is_object[has_a_tone]
    edges = np.count_nonzero(sides[1:] != sides[:-1])
    blurred = len(differences) - len(sides)
    ringing = differing - blurred - np.count_nonzero(is_object)
    if blurred > BLURRED_PIXELS_PER_EDGE * edges or ringing > RINGING_PIXELS_PER_EDGE * edges:
        return None
    # JPEG overshoots the tone at the edges, unless that is already the greatest.
    return 255.0 if step == 255 else float(np.median(differences[is_object]))
