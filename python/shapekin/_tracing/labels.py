"""Label images, whose values name objects and are not shades."""

from collections.abc import Iterator

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._core import tracing
from shapekin._tracing.background import frame_of, median_colour
from shapekin._tracing.silhouettes import dust_limits

# Whether a picture holds labels is judged from about this many of its rows.
SAMPLED_ROWS = 128
# At least this share of a label image's object pixels equal their neighbour. Photos are far below.
FLAT = 0.6
# Values up to this, or to three times their number, are a numbering: too dark to be meant as greys.
LOW_NUMBER = 32
# This many flat greys that mostly lie apart are labels, however they are numbered.
MANY_GREYS = 8
# If this share of the steps between regions are of 1, many regions are a gradient.
GRADED = 0.8
# What segmentation data sets give to pixels of no class.
VOID = 255


def holds_labels(image: np.ndarray) -> bool:
    """Whether it is unmistakably a label image: flat regions, numbered from 0 or 1."""
    rows = image[:: max(1, len(image) // SAMPLED_ROWS)]
    if rows.ndim == 3:
        if rows.shape[2] > 1 and rows.max() > LOW_NUMBER:
            return False
        rows = rows[:, :, 0]
    objects = np.count_nonzero(rows)
    if np.count_nonzero(rows == rows.max()) >= objects:
        return False
    left, right = rows[:, :-1], rows[:, 1:]
    changes = left != right
    if np.count_nonzero(changes) > (1 - FLAT) * objects:
        return False
    at = np.flatnonzero(changes)
    before, after = left[changes], right[changes]
    values = np.unique(np.concatenate([before, after]))
    if len(values) < 3 or values[0] not in (0, 1) or (values != np.floor(values)).any():
        return False
    # Blurred edges and the ringing of compression have many values, but in runs of a pixel or two.
    solid = after[:-1][np.diff(at) > 2]
    labels = np.unique(solid[solid != 0])
    if image.dtype == np.uint8:
        labels = labels[labels != VOID]
    inside = after[:-1] != 0
    if len(labels) < 2 or np.count_nonzero(solid) < FLAT * np.count_nonzero(inside):
        return False
    apart = np.count_nonzero((before == 0) | (after == 0)) > len(at) / 2
    graded = np.count_nonzero((before == after + 1) | (after == before + 1)) > GRADED * len(at)
    numbered = labels[-1] <= max(LOW_NUMBER, 3 * len(values)) and not (
        graded and len(labels) > MANY_GREYS
    )
    wide = image.dtype.kind in "iu" and image.itemsize > 1 and values[-1] not in (255, 65535)
    return bool(numbered or (apart and (wide or len(labels) >= MANY_GREYS)))


def trace_labels(
    image: np.ndarray, min_area: float | None
) -> Iterator[tuple[int | str, list[Points]]]:
    """Each label and its rings. Colours are labels too, with the frame's colour as the ground."""
    if image.ndim == 3 and image.shape[2] < 3:
        image = image[:, :, 0]
    if image.ndim == 3:
        colours = image[:, :, :3].astype(np.uint8, copy=False)
        codes = np.dstack([colours[:, :, ::-1], np.ones(colours.shape[:2], np.uint8)])
        numbers = np.ascontiguousarray(codes).view(np.uint32)[:, :, 0]
        black = 1 << 24
        frame = frame_of(numbers)
        numbers[numbers == (black if (frame == black).any() else median_colour(frame))] = 0
    else:
        whole = image.dtype.kind != "f" or (image == np.floor(image)).all()
        if not whole or image.min() < 0 or image.max() >= 2**32:
            raise ShapeError("labels must be whole numbers from 0, the ground, to 4,294,967,295")
        numbers = np.ascontiguousarray(image, np.uint32)
    for label, objects in tracing.trace_labels(numbers, dust_limits(min_area, least=0)):
        if objects:
            name = f"{label & 0xFFFFFF:06x}" if image.ndim == 3 else label
            yield name, [ring for rings, _ in objects for ring in rings]
