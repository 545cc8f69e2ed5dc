"""Shapes as a zip of ROIs, which ImageJ's ROI Manager opens.

A shape of one contour is a polygon or a polyline, and one of several is a composite ROI. Both
kinds have sub-pixel coordinates, in single precision.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._io.formats.imagej.contours import CLOSE, LINE_TO, MOVE_TO
from shapekin._io.formats.imagej.note import POSITION_FIELDS, Note, Placement, as_properties
from shapekin._io.support.archives import MAX_UNPACKED_BYTES
from shapekin._shape.shape import Shape

# A version of the format that has sub-pixel coordinates, properties and groups.
ROI_VERSION = 228

# ImageJ stores a ROI's bounds in 16 bits, which it reads as this range.
LEAST_PIXEL = -5000
GREATEST_PIXEL = 60535
# The sizes, in pixels, at which a shape is drawn as it is. A smaller one would cover no pixel, and
# the points of a larger one would overflow their 16-bit offsets from the ROI's corner.
LEAST_SIZE = 1
GREATEST_SIZE = 32000
# Any other shape is drawn between half this size and this size, which fits on a screen.
RESCALED_SIZE = 1024

# Anything but letters and digits of at most three bytes, and a few harmless signs. No system gives
# the rest a meaning in a file's name, and roifile miscounts longer characters.
UNSAFE_IN_NAME = re.compile(r"[^\w #+.,()-]|[^\x00-\uffff]")
# At three bytes each, more characters than this could pass the 255 bytes that a file's name has.
NAME_LENGTH = 72
# Windows takes these for devices, whatever suffix follows.
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def write(path: Path, shapes: Sequence[Shape]) -> None:
    # Shapes whose y points up are turned over about one line, so that they keep their layout.
    tops = [_bounds(shape.contours)[1, 1] for shape in shapes if shape.y_axis == "up"]
    shared_top = float(np.ceil(max(tops, default=0)))
    unpacked_bytes = 0
    with ZipFile(path, "w") as archive:
        for shape, name in zip(shapes, _names(shapes), strict=True):
            data = _roi(shape, name, _placement(shape, shared_top)).tobytes()
            unpacked_bytes += len(data)
            if unpacked_bytes > MAX_UNPACKED_BYTES:
                raise ShapeError(
                    f"with {shape.key!r}, the ROIs pass the limit of {MAX_UNPACKED_BYTES:,} bytes. "
                    "Write the shapes to several files"
                )
            # A `ZipInfo` has a fixed date, so the same shapes always give the same file.
            member = ZipInfo(f"{name}.roi")
            archive.writestr(member, data, ZIP_DEFLATED)


def _names(shapes: Sequence[Shape]) -> Iterator[str]:
    """For each key a name that is safe to unpack, and distinct even where case is ignored."""
    uses: Counter[str] = Counter()
    for shape in shapes:
        # Some systems take the composed and the decomposed form of a letter for the same.
        key = unicodedata.normalize("NFKC", shape.key or "")
        name = UNSAFE_IN_NAME.sub("_", key)[:NAME_LENGTH].lstrip(" .+-").rstrip(" .") or "shape"
        if DEVICE_NAME.match(name):
            name = f"_{name}"
        uses[name.casefold()] += 1
        count = uses[name.casefold()]
        # No key can give such a name too, since "~" is replaced.
        yield name if count == 1 else f"{name}~{count}"


def _bounds(contours: Sequence[Points]) -> Points:
    """The least x and y in one row, and the greatest in another."""
    points = np.concatenate(contours)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _placement(shape: Shape, shared_top: float) -> Placement:
    """The shape's own place, or the picture's corner if a ROI cannot lie there."""
    is_up = shape.y_axis == "up"
    bounds = _bounds(shape.contours)
    size = float((bounds[1] - bounds[0]).max())
    is_drawable = LEAST_SIZE <= size <= GREATEST_SIZE
    in_place = Placement(0.0, shared_top if is_up else 0.0, 1.0, shape.y_axis)
    pixels = in_place.to_pixels(bounds)
    # What lies before the picture's corner cannot be seen. That is right for a shape that was
    # found on a picture and strays off it, but not for a drawing or a map.
    least = LEAST_PIXEL if shape.y_axis == "down" else 0
    if is_drawable and pixels.min() >= least and pixels.max() < GREATEST_PIXEL - 1:
        return in_place
    # Scaling by a power of two loses no digits.
    scale = 1.0 if is_drawable else 2.0 ** math.floor(math.log2(RESCALED_SIZE / size))
    top = bounds[1, 1] if is_up else bounds[0, 1]
    return Placement(float(bounds[0, 0]), float(top), scale, shape.y_axis)


def _roi(shape: Shape, name: str, placement: Placement) -> ImagejRoi:
    contours = [_in_single_precision(placement.to_pixels(contour)) for contour in shape.contours]
    try:
        Shape.from_contours([placement.from_pixels(contour) for contour in contours], shape.closed)
    except ShapeError as error:
        raise ShapeError(
            f"{shape.key!r} has details too fine for ImageJ's single precision, in which {error}"
        ) from None

    roi = ImagejRoi(version=ROI_VERSION, name=name)
    least, greatest = _bounds(contours)
    roi.left, roi.top = map(math.floor, least)
    roi.right, roi.bottom = map(math.ceil, greatest)
    if len(contours) == 1:
        roi.roitype = ROI_TYPE.POLYGON if shape.closed else ROI_TYPE.POLYLINE
        roi.options = ROI_OPTIONS.SUB_PIXEL_RESOLUTION
        roi.n_coordinates = len(contours[0])
        roi.subpixel_coordinates = contours[0].astype(np.float32)
        roi.integer_coordinates = (contours[0].round() - (roi.left, roi.top)).astype(np.int32)
    else:
        # ImageJ stores a composite as a rectangle that has a path.
        roi.roitype = ROI_TYPE.RECT
        roi.multi_coordinates = np.concatenate([_path(points, shape.closed) for points in contours])
        roi.shape_roi_size = len(roi.multi_coordinates)

    # A shape that was read from a ROI goes back to its plane of the stack, and to its group.
    for field, limit in (dict.fromkeys(POSITION_FIELDS, 2**31) | {"group": 2**8}).items():
        value = shape.metadata.get(field)
        if type(value) is int and 0 < value < limit:
            setattr(roi, field, value)
    note = Note(
        key=shape.key or name,
        name=name,
        closed=shape.closed,
        placement=placement,
        units=shape.units,
        georeference=shape._georeference,
        metadata=shape.metadata,
    )
    roi.props = as_properties(note)
    return roi


def _in_single_precision(points: Points) -> Points:
    return points.astype(np.float32).astype(np.float64)


def _path(points: Points, closed: bool) -> np.ndarray:
    codes = np.full(len(points), LINE_TO)
    codes[0] = MOVE_TO
    path = np.column_stack([codes, points]).ravel()
    return np.append(path, [CLOSE] if closed else []).astype(np.float32)
