"""YOLO labels: on each line a class, then a polygon in fractions of the picture's size."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Metadata, Points
from shapekin._io.support.curves import with_area
from shapekin._io.support.folders import PICTURE_SUFFIXES, with_folder_renamed
from shapekin._io.support.images import upright_size
from shapekin._io.support.items import Items, ReadOptions, ShapeItem, parse_item, read_text
from shapekin._io.support.numbers import parse_numbers

# Tools let a polygon stray a little beyond the picture.
FRACTIONS = (-0.5, 1.5)

# A class, four numbers and perhaps a confidence.
BOX_WORDS = 6


def is_yolo(text: str) -> bool:
    """Whether one of the first lines is a class and at least four fractions."""
    for line in text.lstrip().split("\n", 3)[:3]:
        words = line.replace(",", ".").split(maxsplit=5)[:5]
        try:
            kind, *fractions = map(float, words)
        except ValueError:
            continue
        if len(fractions) == 4 and kind.is_integer() and _are_fractions(np.array(fractions)):
            return True
    return False


def _picture_of(labels: Path) -> Path | None:
    """The picture of the same name, beside a YOLO file or at the same place under images/."""
    for place in (labels, *with_folder_renamed(labels, "labels", "images")):
        for suffix in (*PICTURE_SUFFIXES, *map(str.upper, PICTURE_SUFFIXES)):
            if place.with_suffix(suffix).is_file():
                return place.with_suffix(suffix)
    return None


def read_text_file(path: Path, text: str, options: ReadOptions) -> Items:
    picture = _picture_of(path)
    classes = path.with_name("classes.txt")
    names = read_text(classes, options).splitlines() if classes.is_file() else []
    lines = [line.split() for line in text.split("\n")]
    rows = [(number, words) for number, words in enumerate(lines, 1) if words]
    size = options.size or (upright_size(picture) if picture else None)
    if size is None and any(len(words) > BOX_WORDS for _, words in rows):
        raise ShapeError(
            "YOLO's coordinates are fractions of a picture, and the picture was not found. "
            "Keep it beside the file or in images/, or use ",
            Option("size", function="read"),
            " set to its width and height",
        )

    def instance(number: int, words: list[str]) -> ShapeItem | str:
        if not words[0][0].isdigit():
            return f"line {number} is text"
        values = parse_numbers(words, lambda _: f"line {number}")
        if len(words) in (BOX_WORDS - 1, BOX_WORDS):
            return "it is a bounding box, not an outline"
        if len(words) < BOX_WORDS or not values[0].is_integer():
            raise ShapeError(f"line {number} is not a class followed by x, y pairs")
        if len(words) % 3 == 2 and np.isin(values[7::3], (0, 1, 2)).all() and 2 in values[7::3]:
            return "it is a box with key points, not an outline"
        if not _are_fractions(values[1:]):
            raise ShapeError(f"line {number} has coordinates that are not fractions from 0 to 1")
        kind = int(values[0])
        metadata: Metadata = {"category_id": kind}
        metadata |= {"category": names[kind].strip()} if kind < len(names) else {}
        metadata |= {"image": picture.name} if picture else {}
        if len(values) % 2 == 0:  # a prediction ends with its confidence
            metadata["score"], values = float(values[-1]), values[:-1]
        rings = _unbridge(values[1:].reshape(-1, 2) * np.array(size))
        return ShapeItem(rings, metadata=metadata, y_axis="down")

    for number, words in rows:
        yield parse_item(None, instance, number, words)


def _are_fractions(values: np.ndarray) -> bool:
    return bool(((values >= FRACTIONS[0]) & (values <= FRACTIONS[1])).all())


def _unbridge(points: Points) -> list[Points]:
    """YOLO has one polygon per object, so converters link pieces by a line there and back."""
    path = [(x, y) for x, y in points.tolist()]
    edges = {edge for edge in pairwise(path + path[:1]) if edge[0] != edge[1]}
    if not any((b, a) in edges for a, b in edges):
        return [points]
    rings: list[Points] = []
    walked: dict[tuple[float, float], None] = {}
    for point in path + path[:1]:
        loop = []
        while point in walked:
            loop.append(walked.popitem()[0])
        if loop:
            rings.append(np.array(loop[::-1]))
        walked[point] = None
    return with_area(rings)
