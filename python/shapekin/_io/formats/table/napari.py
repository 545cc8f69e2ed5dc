"""The tables that napari saves of a Shapes layer."""

import re
from collections import defaultdict

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata
from shapekin._io.support.curves import ellipse
from shapekin._io.support.items import ForeignFileError, Items, ShapeItem, parse_item
from shapekin._io.support.numbers import parse_numbers
from shapekin._io.support.outlines import outline_item
from shapekin._io.support.records import parse_records

TELLING_COLUMNS = ("index", "axis-0", "axis-1")
AXIS = re.compile(r"axis-\d")
IS_CLOSED = {"polygon": True, "rectangle": True, "ellipse": True, "line": False, "path": False}


def read_table(text: str, delimiter: str) -> Items:
    header, rows = parse_records(text, delimiter)
    header = [name.lower() for name in header]
    axes = sorted(filter(AXIS.fullmatch, header))
    if not {"index", "shape-type", "vertex-index"} <= set(header) or len(axes) < 2:
        raise ForeignFileError("it is napari's table of points, and not of shapes")
    shapes = defaultdict(list)
    for row in rows:
        vertex = dict(zip(header, row, strict=True))
        shapes[vertex["index"]].append(vertex)
    for index, vertices in shapes.items():
        yield parse_item(index, _shape, vertices, axes, delimiter)


def _shape(vertices: list[dict[str, str]], axes: list[str], delimiter: str) -> ShapeItem | str:
    kind = vertices[0]["shape-type"]
    if kind not in IS_CLOSED:
        raise ShapeError(f"{kind[:40]!r} is not one of napari's types of shape")
    names = ["vertex-index", *axes]
    words = [vertex[name] for vertex in vertices for name in names]
    numbers = parse_numbers(words, lambda at: f"its {names[at % len(names)]}", delimiter == ";")
    table = numbers.reshape(-1, len(names))
    table = table[np.argsort(table[:, 0], kind="stable")]

    # The last two axes are the row and the column. Any before them choose a plane of a stack.
    points, planes = table[:, [-1, -2]], table[:, 1:-2]
    if np.ptp(planes, axis=0).any():
        return "it does not lie in one plane of the last two axes"
    metadata: Metadata = {"shape-type": kind} | dict(zip(axes, planes[0].tolist(), strict=False))
    if kind == "ellipse":
        if len(points) != 4:
            raise ShapeError("it is an ellipse, but its box does not have four corners")
        half_axes = np.diff(points[:3], axis=0) / 2
        points = ellipse((0, 0), (1, 1)) @ half_axes + points.mean(axis=0)
    item = outline_item(points, IS_CLOSED[kind], metadata)
    if isinstance(item, ShapeItem):
        item.y_axis = "down"
    return item
