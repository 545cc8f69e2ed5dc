"""Label images, whose values name objects and are not shades."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._base.errors import ShapeError
from shapekin._core import tracing
from shapekin._tracing.contrast import Silhouette, Trace
from shapekin._tracing.dust import ANNOTATION_DUST
from shapekin._tracing.options import TracingOptions
from shapekin._tracing.pixels import border_of, median_colour, sampled_rows, stretched, value_range

# Whether a picture holds labels is judged from about this many of its rows. Fewer miss small
# objects, and more only cost time.
SURVEYED_ROWS = 128
# At least this share of a label image's object pixels equal their neighbour. A lower share takes
# dark photos for labels, and a higher one misses labels of small objects.
FLAT_SHARE = 0.6
# Values up to this, or up to NUMBERING_SPREAD times their count, are a numbering, since they are
# too dark to be meant as greys. Higher values take dark drawings for labels, and lower ones miss a
# numbering with gaps.
LOW_NUMBER = 32
NUMBERING_SPREAD = 3
# This many flat greys that mostly lie apart are labels, however they are numbered. A lower count
# refuses drawings in a few greys, and a higher one merges labels that touch.
MANY_GREYS = 8
# If this share of the steps between regions are steps of 1, many regions are a gradient. A lower
# share misses labels that are numbered in reading order, and a higher one refuses gradients.
GRADED_SHARE = 0.8
# Blurred edges and the ringing of compression have many values, in runs of up to this many pixels.
BLURRED_RUN = 2
# The value that segmentation data sets give to pixels of no class.
VOID = 255

# A picture is a photo if this share of its object pixels differ from the next pixel, which is an
# object's too. A higher share reads smooth photos as labels, and a lower one refuses crowded labels
# three pixels wide.
PHOTO_STEP_SHARE = 0.35
# Values this near the background's are left out of that share, as they may be its slight noise.
QUIET_DIFFERENCE = 2
# That share means little among fewer pixels or fewer values than these.
PHOTO_LEAST_PIXELS = 300
PHOTO_LEAST_VALUES = 6

# A colour's number has this bit set, so that black differs from the background's 0.
COLOUR_BIT = 1 << 24


class LabelTrace(NamedTuple):
    # Each label's objects. A colour is named by its hexadecimal digits.
    regions: dict[int | str, list[Silhouette]]
    left_out: Trace


def holds_labels(image: np.ndarray) -> bool:
    """Whether the picture is unmistakably a label image: flat regions, numbered from 0 or 1."""
    if image.dtype == bool:
        return False
    rows = sampled_rows(image, SURVEYED_ROWS)
    if rows.ndim == 3:
        if rows.shape[2] > 1 and rows.max() > LOW_NUMBER:
            return False
        rows = rows[:, :, 0]
    object_pixels = np.count_nonzero(rows)
    if np.count_nonzero(rows == rows.max()) >= object_pixels:
        return False
    is_step = rows[:, :-1] != rows[:, 1:]
    steps = np.count_nonzero(is_step)
    if steps > (1 - FLAT_SHARE) * object_pixels:
        return False
    before = rows[:, :-1][is_step]
    after = rows[:, 1:][is_step]
    values = np.unique(np.concatenate([before, after]))
    if len(values) < 3 or values[0] not in (0, 1) or (values != np.floor(values)).any():
        return False

    run_values = after[:-1]
    solid_values = run_values[np.diff(np.flatnonzero(is_step)) > BLURRED_RUN]
    labels = np.unique(solid_values[solid_values != 0])
    if image.dtype == np.uint8:
        labels = labels[labels != VOID]
    is_solid = np.count_nonzero(solid_values) >= FLAT_SHARE * np.count_nonzero(run_values)
    if len(labels) < 2 or not is_solid:
        return False

    unit_steps = np.count_nonzero((before == after + 1) | (after == before + 1))
    is_gradient = unit_steps > GRADED_SHARE * steps and len(labels) > MANY_GREYS
    if labels[-1] <= max(LOW_NUMBER, NUMBERING_SPREAD * len(values)) and not is_gradient:
        return True
    lie_apart = np.count_nonzero((before == 0) | (after == 0)) > steps / 2
    has_white = values[-1] in (255, 65535)
    has_wide_integers = image.dtype.kind in "iu" and image.itemsize > 1 and not has_white
    return bool(lie_apart and (has_wide_integers or len(labels) >= MANY_GREYS))


def is_photo(image: np.ndarray) -> bool:
    """Whether the picture is unmistakably no label image: its objects change at most pixels."""
    image = np.atleast_3d(image)
    rows = sampled_rows(image, SURVEYED_ROWS)
    # A quiet background and the glare of an overexposed photo are flat, so they do not count.
    differences = np.abs(rows - median_colour(border_of(image)).astype(np.float64)).max(axis=2)
    quiet = 0 if image.dtype.kind == "f" else QUIET_DIFFERENCE
    is_object = (differences > quiet) & (rows != rows.max()).any(axis=2)
    is_step = (rows[:, :-1] != rows[:, 1:]).any(axis=2) & is_object[:, :-1] & is_object[:, 1:]
    object_pixels = np.count_nonzero(is_object)
    return bool(
        object_pixels >= PHOTO_LEAST_PIXELS
        and np.count_nonzero(is_step) > PHOTO_STEP_SHARE * object_pixels
        and len(np.unique(rows)) >= PHOTO_LEAST_VALUES
    )


def trace_labels(image: np.ndarray, options: TracingOptions, merge: bool = False) -> LabelTrace:
    """The objects of each label. `merge` gives them all the label 1."""
    is_coloured = image.ndim == 3 and image.shape[2] >= 3
    numbers = _colour_numbers(image) if is_coloured else _numbers(np.atleast_3d(image)[:, :, 0])
    if merge:
        numbers = np.minimum(numbers, 1)
    regions: dict[int | str, list[Silhouette]] = {}
    left_out = Trace()
    traced = tracing.trace_labels(numbers, ANNOTATION_DUST.under(options))
    for number, (objects, specks, pinholes) in traced:
        left_out.specks += specks
        left_out.pinholes += 0 if options.fill_holes else pinholes
        if objects:
            label = f"{number & ~COLOUR_BIT:06x}" if is_coloured else number
            regions[label] = [Silhouette(*fields) for fields in objects]
    if options.largest and regions:
        left_out.smaller_objects = len(regions) - 1
        label = max(regions, key=lambda label: sum(found.area for found in regions[label]))
        regions = {label: regions[label]}
    return LabelTrace(regions, left_out)


def _numbers(image: np.ndarray) -> NDArray[np.uint32]:
    is_whole = image.dtype.kind != "f" or (image == np.floor(image)).all()
    if not is_whole or float(image.min()) < 0 or float(image.max()) >= 2**32:
        raise ShapeError("labels must be whole numbers from 0, the background, to 4,294,967,295")
    return np.ascontiguousarray(image, np.uint32)


def _colour_numbers(image: np.ndarray) -> NDArray[np.uint32]:
    """A number for each colour. The background is black, or else the colour of the border."""
    colours = image[:, :, :3]
    if colours.dtype != np.uint8:
        low, high = value_range(colours)
        if low < 0 or high > 255 or (colours != np.floor(colours)).any():
            colours = stretched(colours, low, high, np.uint8)
    blue_green_red = colours[:, :, ::-1].astype(np.uint8, copy=False)
    fields = np.dstack([blue_green_red, np.ones(image.shape[:2], np.uint8)])
    numbers: NDArray[np.uint32] = np.ascontiguousarray(fields).view("<u4")[:, :, 0]
    border = border_of(numbers)
    background = COLOUR_BIT if (border == COLOUR_BIT).any() else median_colour(border)
    numbers[numbers == background] = 0
    return numbers
