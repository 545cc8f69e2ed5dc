"""Finding the objects in an array of pixels, whatever kind of picture it is."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Bools, Points
from shapekin._tracing.border_strips import trace_inside_full_strips, without_strips
from shapekin._tracing.contrast import Contrast, Silhouette, Trace, trace_contrast
from shapekin._tracing.dust import ANNOTATION_DUST, DRAWN_DUST
from shapekin._tracing.options import Background, TracingOptions
from shapekin._tracing.photo import photo_contrast
from shapekin._tracing.pixels import border_of, mask_bytes, median_colour, value_range
from shapekin._tracing.threshold import threshold_contrast
from shapekin._tracing.two_tone import two_tone_contrast

# A picture with less than this share transparent has only rounded corners or stray pixels. A lower
# share takes such a picture for one cut-out, and a higher one misses a cut-out that is cropped
# tight.
STRAY_ALPHA = 0.005

# The background of an object that is cropped tight holds the corners or, in a mask, this share of
# the border. A lower share mistakes objects that cross the border for background, and a higher one
# misses tight crops.
CROPPED_BACKGROUND = 0.15
# In a mask of the numbers 0 and 1, the ones are the object until they hold this share of the
# border. A lower share inverts tight crops, and a higher one misses masks that were saved inverted.
INVERTED_MASK = 0.9

# In a photo, an "object" that spans the picture and holds this share of the border may be the
# background between crowded objects. A lower share doubts every large object, and a higher one
# inverts more crowded fields.
CROWDED_BORDER = 0.2
# It is the background if, of all that it would leave as objects, this share lies clear of the
# border. A lower share inverts a leaf with holes, and a higher one misses a field of few objects.
CROWD_INNER_SHARE = 0.2


class _Segmentation(NamedTuple):
    trace: Trace
    contrast: Contrast
    is_photo: bool


def trace_region(mask: np.ndarray, min_area: float | None = None) -> list[Points]:
    """The rings of an annotation's mask, in which every pixel that is set is the object."""
    contrast = Contrast(mask_bytes(mask), 0.5, ANNOTATION_DUST)
    trace = trace_contrast(contrast, TracingOptions(min_area=min_area))
    return [ring for found in trace.objects for ring in found.rings]


def find_objects(image: np.ndarray, options: TracingOptions) -> Trace:
    """The objects of a mask, or of a grey or colour picture with or without alpha."""
    image = np.atleast_3d(image)
    if image.dtype == bool:
        trace = _trace_booleans(image, options)
    elif image.shape[2] in (2, 4):
        trace = _trace_with_alpha(image, options)
    else:
        trace = _trace_opaque(image, options)
    if not trace.objects:
        raise _blank_error(image, options)
    if options.largest:
        largest = max(trace.objects, key=lambda found: found.area)
        return replace(trace, objects=[largest], smaller_objects=len(trace.objects) - 1)
    return trace


def _blank_error(image: np.ndarray, options: TracingOptions) -> ShapeError:
    size = "" if options.min_area is None else f" of {options.min_area:g} pixels or more"
    if options.threshold is None:
        return ShapeError(f"the picture is blank: no object{size} stands out from the background")
    low, high = value_range(image)
    return ShapeError(
        Option("threshold", options.threshold),
        f" leaves no object{size}. The picture's values run from {low:g} to {high:g}",
    )


def _trace_booleans(image: np.ndarray, options: TracingOptions) -> Trace:
    mask = image[:, :, 0] if image.shape[2] == 1 else image.max(axis=2)
    if options.background == "light":
        mask = ~mask
    return trace_contrast(Contrast(mask_bytes(mask), 0.5, DRAWN_DUST), options)


def _trace_with_alpha(image: np.ndarray, options: TracingOptions) -> Trace:
    alpha = np.ascontiguousarray(image[:, :, -1:])
    is_clear = alpha < alpha.max() / 2
    clear_share = np.count_nonzero(is_clear) / alpha.size
    if clear_share < STRAY_ALPHA:
        trace = _trace_opaque(_without_alpha(image), options)
        if trace.objects or not clear_share:
            return trace
    if options.threshold is None:
        return _trace_opaque(alpha, replace(options, background="dark"))
    # The user's threshold divides the colours, and the clear part is background on either side.
    contrast = threshold_contrast(
        _without_alpha(image), options.threshold, options.background or "light"
    )
    contrast.values[is_clear[:, :, 0]] = 0
    return trace_contrast(contrast, options)


def _without_alpha(image: np.ndarray) -> np.ndarray:
    # Copying channel by channel is several times faster than one copy with a short inner loop.
    return np.stack([image[:, :, channel] for channel in range(image.shape[2] - 1)], axis=2)


def _trace_opaque(image: np.ndarray, options: TracingOptions) -> Trace:
    if options.threshold is not None:
        contrast = threshold_contrast(image, options.threshold, options.background)
        return trace_contrast(contrast, options)
    if image.dtype.kind == "f":
        value_range(image)  # This refuses NaN, which a sample of the rows could miss.
    if options.background is None:
        return _trace_by_border(image, options)
    colour, share = _stated_background(image, options.background)
    return _segment(image, colour, share, options).trace


def _stated_background(image: np.ndarray, background: Background) -> tuple[np.ndarray, float]:
    """The colour of the light or the dark part of the border, and that part's share of it."""
    border = border_of(image)
    low, high = value_range(image)
    is_light = border.mean(axis=1) > (low + high) / 2
    part = border[is_light == (background == "light")]
    if len(part):
        return median_colour(part), len(part) / len(border)
    return np.full(image.shape[2], high if background == "light" else low, image.dtype), 0.0


def _segment(
    image: np.ndarray, colour: np.ndarray | None, share: float, options: TracingOptions
) -> _Segmentation:
    """Trace against the background that holds `share` of the border, and is about `colour`."""
    two_tone = two_tone_contrast(image, colour, share)
    contrast = two_tone or photo_contrast(image, colour, share)
    if options.min_area == 0:
        trace = trace_contrast(contrast, options)
    else:
        tracer = trace_contrast if two_tone else trace_inside_full_strips
        trace = without_strips(tracer(contrast, options), *image.shape[:2])
    return _Segmentation(trace, contrast, is_photo=two_tone is None)


def _trace_by_border(image: np.ndarray, options: TracingOptions) -> Trace:
    """The background is what holds most of the border, unless the result shows otherwise.

    An object that is cropped tight can hold most of the border, and so can a crowd of objects.
    """
    first, contrast, is_photo = _segment(image, None, 1.0, options)
    is_covered = border_of(contrast.values) > contrast.level
    share = np.count_nonzero(is_covered) / len(is_covered)
    if share == 0:
        return first

    size = np.array(image.shape[1::-1])
    corners = np.count_nonzero(contrast.values[[0, 0, -1, -1], [0, -1, 0, -1]] > contrast.level)
    holds_corners = bool(corners == 4)
    # Masks are often cropped to their box, but in a photo it is likelier that objects were cut.
    may_be_background = holds_corners or (share > CROPPED_BACKGROUND and not is_photo)
    if (share > 1 - INVERTED_MASK and _is_mask_bordered_by_ones(image)) or (
        may_be_background and _are_offcuts(first.objects, size, holds_corners)
    ):
        colour = _covered_colour(image, is_covered, contrast.block)
        second = _segment(image, colour, share, options).trace
        if len(second.objects) == 1 and _sides_reached(second.objects[0], size) == 4:
            return second
    elif is_photo and share > CROWDED_BORDER and _spans_picture(first.objects, size):
        colour = _covered_colour(image, is_covered, contrast.block)
        second = _segment(image, colour, share, options).trace
        if _is_crowded_field(second.objects):
            return second
    return first


def _covered_colour(image: np.ndarray, is_covered: Bools, block: int) -> np.ndarray:
    return median_colour(border_of(image[::block, ::block])[is_covered])


def _is_mask_bordered_by_ones(image: np.ndarray) -> bool:
    is_bordered = (median_colour(border_of(image)) == 1).all()
    return bool(is_bordered and ((image == 0) | (image == 1)).all())


def _sides_reached(silhouette: Silhouette, size: np.ndarray) -> int:
    if not silhouette.touches_border:
        return 0
    outline = silhouette.rings[0]
    return int((outline.min(axis=0) < 0.5).sum() + (outline.max(axis=0) > size - 1.5).sum())


def _spans_picture(objects: list[Silhouette], size: np.ndarray) -> bool:
    return any(_sides_reached(found, size) >= 3 for found in objects)


def _is_crowded_field(objects: list[Silhouette]) -> bool:
    inner = [found.area for found in objects if not found.touches_border]
    total = sum(found.area for found in objects)
    return len(inner) > 1 and sum(inner) > CROWD_INNER_SHARE * total


def _are_offcuts(objects: list[Silhouette], size: np.ndarray, holds_corners: bool) -> bool:
    """Whether these look like the scraps of background that a tight crop leaves at the border."""
    sides = [_sides_reached(found, size) for found in objects]
    # Many objects that are clear of the border show a field of objects, some of which it cuts.
    inner = sides.count(0)
    scraps = len(sides) - inner
    return scraps > 1 and max(sides) < 4 and (holds_corners or inner <= scraps / 2)
