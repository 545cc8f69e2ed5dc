"""Reading TPS files."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Bools, Metadata, Points
from shapekin._io.formats.tps.curves import check_each_is_a_loop, joined
from shapekin._io.formats.tps.writer import written_id
from shapekin._io.support.curves import decide_closed
from shapekin._io.support.documents import as_object, object_at, parse_json, text_at
from shapekin._io.support.items import BrokenItem, Item, Items, OtherItem, ShapeItem
from shapekin._io.support.numbers import MISSING_NUMBERS, is_number, parse_numbers
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text
from shapekin._io.support.written import NOTE_NAME, apply_frame_note
from shapekin._shape.shape import MAX_VERTICES

FIELD = re.compile(r"^[ \t\"]*([A-Za-z][A-Za-z0-9]*)[ \t]*=(.*)$", re.MULTILINE)
COMMENT_LINE = re.compile(r"^[ \t]*#.*$", re.MULTILINE)
NOTE_START = f"{NOTE_NAME} {{"

# What tpsDig and MorphoJ take for both coordinates of a point that could not be placed.
MISSING_MARKS = (-1, -999, -9999, 9999)
MISSING_WORDS = MISSING_NUMBERS | {"?"}


class Field(NamedTuple):
    name: str  # in capitals
    value: str
    below: str  # the lines up to the next field


@dataclass
class Specimen:
    """A specimen as the file lists it. A point that is given as NA is NaN."""

    landmarks: Points = field(default_factory=lambda: np.empty((0, 2)))
    curves: list[Points] = field(default_factory=list)
    outlines: list[Points] = field(default_factory=list)
    metadata: Metadata = field(default_factory=dict)
    missing_curves: int = 0


def read(path: Path, options: ReadOptions) -> Items:
    scales: Counter[bool] = Counter()
    remarks = []
    for fields in _fields_by_specimen(read_text(path, options)):
        values = {name: value for name, value, _ in fields}
        id = values.get("ID") or values.get("IMAGE") or None
        try:
            specimen = _specimen(fields)
            if specimen.metadata.get("comment", "").startswith(NOTE_START):
                yield _written_item(specimen)
                continue
            item, losses = _item(specimen, id, options)
        except ShapeError as error:
            yield BrokenItem(id, error.message)
            continue
        yield item
        if isinstance(item, ShapeItem):
            scales["scale" in item.metadata] += 1
            remarks += losses
    # Remarks come last, so that they do not shift the numbers of specimens that have no ID.
    yield from remarks
    if len(scales) > 1:
        yield OtherItem(
            "scale",
            f"{scales[False]:,} of its {scales.total():,} specimens have no SCALE= and stay in "
            "pixels, so their sizes cannot be compared with those of the others",
        )


def _fields_by_specimen(text: str) -> list[list[Field]]:
    title, *parts = FIELD.split(COMMENT_LINE.sub("", text) if "#" in text else text)
    specimens: list[list[Field]] = []
    for name, value, below in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        name = name.upper()
        if name in ("LM", "LM3") or (not specimens and name in ("CURVES", "OUTLINES", "POINTS")):
            specimens.append([])
        if specimens:
            specimens[-1].append(Field(name, value.strip(' \t;,"'), below))
    if not specimens:
        raise ShapeError("it is not a TPS file: no line starts with LM=")
    # A title may end in a year or two, but three points are more than that.
    title_words = title.split()
    if len(title_words) >= 6 and all(map(is_number, title_words[-2:])):
        raise ShapeError("it has coordinates before its first LM= line")
    return specimens


def _specimen(fields: list[Field]) -> Specimen:
    specimen = Specimen()
    sections = {"CURVES": specimen.curves, "OUTLINES": specimen.outlines}
    section = specimen.curves
    promised = {}
    for name, value, below in fields:
        if name == "LM3":
            raise ShapeError("its landmarks are three-dimensional")
        if name == "LM":
            specimen.landmarks = _points(name, value, below)
        elif name == "POINTS":
            section.append(_points(name, value, below))
        elif any(map(is_number, below.split(maxsplit=1)[:1])):
            raise ShapeError(f"it has numbers below {name}=, where only POINTS= or LM= has them")
        elif name in sections:
            section = sections[name]
            promised[name] = _count(name, value)
        elif name == "SCALE" and value:
            specimen.metadata["scale"] = _scale(value)
        elif value:
            specimen.metadata[name.lower()] = value

    shortfalls = (count - len(sections[name]) for name, count in promised.items())
    specimen.missing_curves = sum(max(0, shortfall) for shortfall in shortfalls)
    # People delete a curve and leave the count. Only at the end of a file does it mean a loss.
    if specimen.missing_curves and fields[-1].name in ("LM", "POINTS", *sections):
        raise ShapeError(f"it is cut short: {specimen.missing_curves} of its curves are missing")
    return specimen


def _item(specimen: Specimen, id: str | None, options: ReadOptions) -> tuple[Item, list[OtherItem]]:
    """The specimen's outlines, else its curves, else its landmarks; and what it lacks."""
    traced = [points for points in specimen.outlines if len(points)]
    has_outlines = bool(traced)
    traced = traced or [points for points in specimen.curves if len(points)]
    lists = [specimen.landmarks, *traced]
    is_missing = np.split(_missing(np.concatenate(lists)), np.cumsum(list(map(len, lists)))[:-1])
    landmarks, *contours = (points[~gone] for points, gone in zip(lists, is_missing, strict=True))
    contours = [points for points in contours if len(points)]

    if not contours:
        if len(specimen.landmarks) < 3:
            return OtherItem(id, "it has no outline or curve, and fewer than three landmarks"), []
        if is_missing[0].any():
            number = is_missing[0].argmax() + 1
            return OtherItem(id, f"its landmark {number} is marked as missing"), []
        contours = [landmarks]
    elif not has_outlines:
        contours = joined(contours, landmarks)

    losses = []
    prefix = f"{id}." if id else ""
    if missing_points := sum(int(gone.sum()) for gone in is_missing[1:]):
        reason = f"{missing_points} of the specimen's points are marked as missing"
        losses.append(OtherItem(f"{prefix}points", reason))
    if specimen.missing_curves:
        specimen.metadata["missing_curves"] = specimen.missing_curves
        reason = "the specimen lists fewer curves than it counts"
        losses.append(OtherItem(f"{prefix}curves", reason))
        # The gap that a missing curve leaves is no part of the outline.
        closed = bool(options.closed)
    else:
        closed = decide_closed(contours, options.closed)
        if len(contours) > 1 and not has_outlines and options.closed is None:
            check_each_is_a_loop(contours)
    scaled = [points * specimen.metadata.get("scale", 1) for points in contours]
    return ShapeItem(scaled, closed, id, specimen.metadata, y_axis="up"), losses


def _missing(points: Points) -> Bools:
    """The points that are NA, or that have a mark such as -1 -1 while the rest are pixels."""
    x, y = points.T
    is_missing: Bools = np.isnan(x) | np.isnan(y)
    is_marked = (x == y) & np.isin(x, MISSING_MARKS)
    others = points[~is_missing & ~is_marked]
    if is_marked.any() and (others >= 0).all():
        is_missing |= is_marked & ((x < 0) | (x > 2 * others.max(initial=0)))
    return is_missing


def _written_item(specimen: Specimen) -> ShapeItem:
    """A specimen that `write` made. Its contours are taken as they are."""
    what = "its COMMENT="
    note = as_object(parse_json(specimen.metadata["comment"].removeprefix(NOTE_NAME), what), what)
    scale = specimen.metadata.get("scale", 1)
    factors = (scale, -scale if note.get("y_axis") == "down" else scale)
    contours = [points * factors + 0.0 for points in specimen.outlines or specimen.curves]
    # An ID that no longer fits the key has been changed by hand.
    key = text_at(note, "key")
    id = specimen.metadata.get("id", "")
    item = ShapeItem(
        contours,
        closed=bool(specimen.outlines),
        id=key if written_id(key) == id else id,
        metadata=dict(object_at(note, "metadata")),
        id_is_key=True,
    )
    apply_frame_note(item, note)
    return item


def _count(name: str, value: str) -> int:
    if not value.isdecimal() or len(value) > 18:
        raise ShapeError(f"{name}={value[:40]} is not a count")
    if int(value) > MAX_VERTICES:
        raise ShapeError(f"it has {name}={value}, and the limit is {MAX_VERTICES:,}")
    return int(value)


def _scale(value: str) -> float:
    scale = float(parse_numbers([value], lambda _: "SCALE=", commas_are_decimal=True)[0])
    if scale <= 0:
        raise ShapeError("its SCALE= is not a positive number")
    return scale


def _points(name: str, value: str, lines: str) -> Points:
    count = _count(name, value)
    words = lines.replace(";", " ").replace('"', " ").split()
    # A comma is a decimal mark, unless the count shows that it stands between x and y.
    if len(words) != 2 * count or ", " in lines:
        found = len(words)
        words = " ".join(words).replace(",", " ").split()
        rows = sum(bool(line.strip(" \t,;")) for line in lines.split("\n"))
        if len(words) != 2 * count or rows != count:
            raise ShapeError(f"it has {name}={count}, but {found} numbers follow, not {2 * count}")

    # Every word for a missing number has one of these, and looking at each word is slow.
    may_lack_numbers = any(letter in lines for letter in "Nn?")
    known = np.arange(len(words))
    if may_lack_numbers:
        known = np.flatnonzero([word.lower() not in MISSING_WORDS for word in words])
        words = [words[position] for position in known]
    values = np.full(2 * count, np.nan)
    values[known] = parse_numbers(
        words, lambda at: f"point {known[at] // 2 + 1} of {name}={count}", commas_are_decimal=True
    )
    return values.reshape(-1, 2)
