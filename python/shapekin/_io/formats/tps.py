"""TPS files, as tpsDig writes them: one shape per specimen."""

import re
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.chain import chain
from shapekin._io.support.curves import decide_closed, steps
from shapekin._io.support.items import (
    Items,
    OtherItem,
    ReadOptions,
    ShapeItem,
    parse_item,
    read_text,
)
from shapekin._io.support.numbers import is_number, parse_numbers

FIELD = re.compile(r"^[ \t\"]*([A-Za-z][A-Za-z0-9]*)[ \t]*=(.*)$", re.MULTILINE)
COMMENT_LINE = re.compile(r"^[ \t]*#.*$", re.MULTILINE)

# What tpsDig writes for a landmark that could not be placed.
MISSING = (-1, -1)

Field = tuple[str, str, str]  # its name, its value and the lines below it


def read(path: Path, options: ReadOptions) -> Items:
    title, *parts = FIELD.split(COMMENT_LINE.sub("", read_text(path, options)))
    specimens: list[list[Field]] = []
    for name, value, below in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        name = name.upper()
        if name in ("LM", "LM3") or (not specimens and name in ("CURVES", "OUTLINES", "POINTS")):
            specimens.append([])
        if specimens:
            specimens[-1].append((name, value.strip(' \t;,"'), below))
    if not specimens:
        raise ShapeError("it is not a TPS file: no line starts with LM=")
    if title.split() and all(map(is_number, title.split()[-2:])) and len(title.split()) > 5:
        raise ShapeError("it has coordinates before its first LM= line")
    for fields in specimens:
        values = {name: value for name, value, _ in fields}
        item = parse_item(values.get("ID") or values.get("IMAGE"), _specimen, fields, options)
        yield item
        if isinstance(item, ShapeItem) and "missing_curves" in item.metadata:
            yield OtherItem(f"{item.id}.curves", "the specimen lists fewer curves than it counts")


def _specimen(fields: list[Field], options: ReadOptions) -> ShapeItem | str:
    lists: dict[str, list[Points]] = {"LM": [], "CURVES": [], "OUTLINES": []}
    promised = {}
    metadata: Metadata = {}
    section = "CURVES"
    for name, value, below in fields:
        if name == "LM3":
            raise ShapeError("its landmarks are three-dimensional")
        if name in ("LM", "POINTS"):
            lists[name if name == "LM" else section].append(_points(name, value, below))
            continue
        if any(map(is_number, below.split()[:1])):
            raise ShapeError(f"it has numbers below {name}=, where only POINTS= or LM= has them")
        if name in lists:
            section, promised[name] = name, _count(name, value)
        elif name == "SCALE" and value:
            metadata["scale"] = float(parse_numbers([value], lambda _: "SCALE=", True)[0])
        elif value:
            metadata[name.lower()] = value
    # People delete a curve and leave the count. Only at the end of a file does it mean a loss.
    if missing_curves := sum(max(0, count - len(lists[name])) for name, count in promised.items()):
        if fields[-1][0] in ("POINTS", *lists):
            raise ShapeError(f"it is cut short: {missing_curves} of its curves are missing")
        metadata["missing_curves"] = missing_curves
    if not metadata.get("scale", 1) > 0:
        raise ShapeError("its SCALE= is not a positive number")

    landmarks, curves, outlines = ([p for p in found if len(p)] for found in lists.values())
    if outlines or curves:
        contours = outlines or _joined(curves)
    elif not landmarks or len(landmarks[0]) < 3:
        return "it has no outline or curve, and fewer than three landmarks"
    elif (missing := (landmarks[0] == MISSING).all(axis=1)).any() and (
        landmarks[0][~missing] >= 0
    ).all():
        raise ShapeError(f"its landmark {missing.argmax() + 1} is marked as missing (-1 -1)")
    else:
        contours = landmarks
    # The gap that a missing curve leaves is no part of the outline.
    closed = bool(options.closed) if missing_curves else decide_closed(contours, options.closed)
    contours = [points * metadata.get("scale", 1) for points in contours]
    return ShapeItem(contours, closed, metadata=metadata, y_axis="up")


def _count(name: str, value: str) -> int:
    if not value.isdecimal():
        raise ShapeError(f"{name}={value[:40]} is not a count")
    return int(value)


def _points(name: str, value: str, lines: str) -> Points:
    count = _count(name, value)
    words = lines.replace(";", " ").replace('"', " ").split()
    if len(words) != 2 * count or ", " in lines:
        found, words = len(words), " ".join(words).replace(",", " ").split()
        rows = sum(bool(line.strip(" \t,;")) for line in lines.split("\n"))
        if len(words) != 2 * count or rows != count:
            raise ShapeError(f"it has {name}={count}, but {found} numbers follow, not {2 * count}")
    values = parse_numbers(words, lambda at: f"point {at // 2 + 1} of {name}={count}", True)
    return values.reshape(-1, 2)


def _joined(curves: list[Points]) -> list[Points]:
    """An outline is often digitised as several curves, each ending about where the next starts."""
    lengths = np.concatenate([steps(points) for points in curves])
    if len(curves) == 1 or not len(lengths):
        return curves
    return [part.points for part in chain(curves, 1.5 * float(np.median(lengths)))]
