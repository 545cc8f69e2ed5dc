"""ImageJ ROIs as shapes: an area is the mask that ImageJ fills, and a line is an open curve."""

import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from roifile import ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata
from shapekin._io.formats.imagej.contours import (
    LINE_TYPES,
    contours_of,
    is_staircase,
    trace_staircase,
)
from shapekin._io.formats.imagej.note import POSITION_FIELDS, Note, note_in
from shapekin._io.support.annotations import line_item, region_item, rings_item
from shapekin._io.support.archives import MAX_UNPACKED_BYTES, check_unpacked_size, read_member
from shapekin._io.support.items import Items, OtherItem, ShapeItem, library_errors, parse_item
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import check_point_count

SUFFIX = ".roi"
SIGNATURE = b"Iout"

AREA_TYPES = (ROI_TYPE.POLYGON, ROI_TYPE.RECT, ROI_TYPE.OVAL, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
MARK_TYPES = (ROI_TYPE.POINT, ROI_TYPE.ANGLE, ROI_TYPE.NOROI)
MARK_SUBTYPES = (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.ARROW, ROI_SUBTYPE.IMAGE)

# The fields of the header that tell a ROI's size: its type, its number of points, that number again
# where it needs more than 16 bits, and the numbers in a composite's path.
HEADER = struct.Struct(">6xB9xHi14xi24x")
# A ROI of more bytes has its header checked before the rest is unpacked. With a lower value more
# ROIs are opened twice; with a higher one more is unpacked in vain.
SMALL_ROI_BYTES = 1 << 20


def read(path: Path, options: ReadOptions) -> Items:
    def read_start(count: int) -> bytes:
        with path.open("rb") as file:
            return file.read(count)

    yield parse_item(None, _read_roi, read_start, path.stat().st_size, options)


def read_archive(archive: ZipFile, members: list[ZipInfo], options: ReadOptions) -> Items:
    check_unpacked_size(filter(is_roi, members))
    for member in members:
        if is_roi(member):
            name = member.filename[: -len(SUFFIX)]
            read_start = partial(read_member, archive, member)
            yield parse_item(name, _read_roi, read_start, member.file_size, options)
        else:
            yield OtherItem(member.filename, "it is not an ImageJ region")


def is_roi(member: ZipInfo) -> bool:
    return member.filename.lower().endswith(SUFFIX)


def _read_roi(
    read_start: Callable[[int], bytes], size: int, options: ReadOptions
) -> ShapeItem | str:
    """`read_start` gives as many of the ROI's `size` bytes as it is asked for."""
    if size > MAX_UNPACKED_BYTES:
        raise ShapeError(f"it has {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}")
    # Nearly every ROI is small enough to be read whole before its header is checked.
    data = read_start(min(size, SMALL_ROI_BYTES))
    _check_header(data)
    if size > SMALL_ROI_BYTES:
        data = read_start(size)
    with library_errors("the ImageJ region is damaged"):
        roi = ImagejRoi.frombytes(data)

    if roi.roitype in MARK_TYPES or roi.subtype in MARK_SUBTYPES:
        kind = roi.roitype if roi.roitype in MARK_TYPES else roi.subtype
        return f"it is a mark ({kind.name.lower()}), not an outline"
    facts = {name: value for name in (*POSITION_FIELDS, "group") if (value := getattr(roi, name))}
    if note := note_in(roi.props):
        return _as_written(roi, note, facts)
    facts["type"] = "composite" if roi.composite else roi.roitype.name.lower()
    facts["name"] = roi.name
    contours = contours_of(roi)
    if roi.roitype in LINE_TYPES:
        return line_item(contours, facts, options)
    if is_staircase(contours):
        return rings_item(trace_staircase(contours, options), facts)
    return region_item([contours], facts)


def _check_header(data: bytes) -> None:
    if not data.startswith(SIGNATURE) or len(data) < HEADER.size:
        raise ShapeError("it is not an ImageJ region")
    roi_type, short_count, long_count, path_numbers = HEADER.unpack_from(data)
    if roi_type not in AREA_TYPES + LINE_TYPES + MARK_TYPES:
        raise ShapeError(f"it is of type {roi_type}, which ImageJ does not have")
    # Rectangles, ovals and straight lines keep their coordinates in place of the long count.
    if not short_count and roi_type not in (ROI_TYPE.RECT, ROI_TYPE.OVAL, ROI_TYPE.LINE):
        check_point_count(long_count)
    # A straight step is a code, x and y.
    check_point_count(path_numbers // 3)


def _as_written(roi: ImagejRoi, note: Note, facts: Metadata) -> ShapeItem:
    """A shape that `write` stored. Its contours are not smoothed or united a second time."""
    return ShapeItem(
        [note.placement.from_pixels(contour) for contour in contours_of(roi)],
        closed=note.closed,
        id=note.key if roi.name == note.name else roi.name or None,
        id_is_key=True,
        metadata=note.metadata | facts,
        y_axis=note.placement.y_axis,
        units=note.units,
        georeference=note.georeference,
    )
