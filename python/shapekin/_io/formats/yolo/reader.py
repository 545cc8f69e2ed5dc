"""YOLO labels and predictions: one shape for each line that holds a polygon.

YOLO has one polygon for each object, so converters link pieces and holes by a line there and back.
Such a line covers nothing, and so is no part of the region.
"""

from pathlib import Path
from typing import NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Floats, Metadata
from shapekin._io.formats.yolo.dataset import description_of, picture_of
from shapekin._io.formats.yolo.lines import (
    BOX_NUMBERS,
    are_fractions,
    have_track_ids,
    have_visibility_flags,
    look_like_key_points,
)
from shapekin._io.support.annotations import BOX_REASON, PictureSize, region_item
from shapekin._io.support.images import upright_size
from shapekin._io.support.items import BrokenItem, Item, Items, OtherItem, ShapeItem, parse_item
from shapekin._io.support.numbers import parse_numbers
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import check_point_count


class _Label(NamedTuple):
    """A line of numbers."""

    line_number: int
    category_id: int
    # The numbers after the class.
    numbers: Floats
    last_word: str


def read_labels(path: Path, text: str, options: ReadOptions) -> Items:
    check_point_count(sum(map(text.count, " \t")) // 2)
    numbered = enumerate(text.split("\n"), 1)
    lines = [_parse_line(number, line) for number, line in numbered if line.strip()]
    labels = [line for line in lines if isinstance(line, _Label)]
    rows = [label.numbers for label in labels]

    picture = picture_of(path)
    description = description_of(path, options)
    is_dataset = description is not None or (picture is not None and "images" in picture.parts)
    is_tracked = have_track_ids(rows, [label.last_word for label in labels], is_dataset)
    if description and description.path.suffix in (".yaml", ".yml"):
        has_key_points = description.has_key_points
    else:
        has_key_points = look_like_key_points([row[:-1] if is_tracked else row for row in rows])

    def why_no_outline(label: _Label) -> str | None:
        count = len(label.numbers) - is_tracked
        if count < BOX_NUMBERS:
            return "it has too few points for an outline, as an empty prediction does"
        # A box may be followed by its confidence.
        if count <= BOX_NUMBERS + 1:
            return BOX_REASON
        if has_key_points or have_visibility_flags(label.numbers):
            return "it is a box with key points, not an outline"
        return None

    def instance(label: _Label, size: PictureSize) -> ShapeItem | str:
        numbers = label.numbers
        facts: Metadata = {"category_id": label.category_id}
        facts["category"] = description.names.get(str(label.category_id)) if description else None
        facts["image"] = picture.name if picture else None
        if is_tracked:
            facts["track_id"] = int(numbers[-1])
            numbers = numbers[:-1]
        if not are_fractions(numbers):
            raise ShapeError(
                f"line {label.line_number} has coordinates that are not fractions from 0 to 1"
            )
        if len(numbers) % 2:
            facts["score"] = float(numbers[-1])
            numbers = numbers[:-1]
        return region_item([[numbers.reshape(-1, 2) * size]], facts, size)

    size = None
    for line in lines:
        if not isinstance(line, _Label):
            yield line
        elif reason := why_no_outline(line):
            yield OtherItem(None, reason)
        else:
            # A file of boxes needs no picture.
            size = size or _picture_size(picture, options)
            yield parse_item(None, instance, line, size)


def _parse_line(number: int, line: str) -> _Label | Item:
    words = line.split()
    if not words[0][0].isdigit():
        return OtherItem(None, f"line {number} is text")
    try:
        values = parse_numbers(words, lambda _: f"line {number}")
    except ShapeError as error:
        return BrokenItem(None, error.message)
    if not values[0].is_integer():
        return BrokenItem(None, f"line {number} is not a class followed by x, y pairs")
    return _Label(number, int(values[0]), values[1:], words[-1])


def _picture_size(picture: Path | None, options: ReadOptions) -> PictureSize:
    if options.size:
        return PictureSize(*options.size)
    if picture is None:
        cause = "the picture was not found. Keep it beside the file or in images/"
    else:
        try:
            return PictureSize(*upright_size(picture))
        except ShapeError as error:
            cause = f"{picture.name} cannot be read ({error}). Replace it"
    raise ShapeError(
        f"YOLO's coordinates are fractions of a picture, and {cause}, or use ",
        Option("size", function="read"),
        " set to its width and height",
    )
