"""The scene for each kind of result."""

import math
from typing import Any

from shapekin._align import Alignment
from shapekin._correspond import Correspondence
from shapekin._hits import Hit, Hits
from shapekin._shape import Shape
from shapekin._show import MAX_LEAVES
from shapekin._show.dendrogram import dendrogram
from shapekin._show.pairs import aligned_pair, corresponding_pair, overlay
from shapekin._show.scene import (
    BLUE,
    INK,
    SOFT_INK,
    Box,
    Label,
    Mark,
    Scene,
    letters_in,
    silhouette,
)
from shapekin._show.text import counted, figure, shortened

CELL, MARGIN, LINE = 132.0, 9.0, 12.0
CELL_HEIGHT = CELL + 3 * LINE + MARGIN
COLUMNS = 6
# Ten rows. A longer sheet is slow to draw, and nobody takes it in.
MAX_HITS = 10 * COLUMNS - 1


def view(result: Any) -> Scene:
    match result:
        case Shape():
            return thumbnail(result, CELL)
        case Hit():
            return Scene(CELL, CELL_HEIGHT, repr(result), _hit_cell(result, result.key, 0, 0))
        case Hits():
            return contact_sheet(result)
        case Alignment():
            return aligned_pair(result)
        case Correspondence():
            return corresponding_pair(result)
    return dendrogram(result, MAX_LEAVES)


def thumbnail(shape: Shape, size: float, colour: str = INK) -> Scene:
    return Scene(size, size, shape.key or "shape", [silhouette(shape, _inside(size), colour)])


def hit_thumbnail(hit: Hit, size: float) -> Scene:
    return Scene(size, size, hit.key, overlay(hit.alignment, _inside(size)))


def _inside(size: float, x: float = 0, y: float = 0) -> Box:
    return Box(x + 0.06 * size, y + 0.06 * size, 0.88 * size, 0.88 * size)


def contact_sheet(hits: Hits) -> Scene:
    """The query, then each hit with the query laid over it."""
    shown = hits[:MAX_HITS]
    rows = math.ceil((len(shown) + 1) / COLUMNS)
    columns = math.ceil((len(shown) + 1) / rows)
    scene = Scene(columns * CELL, rows * CELL_HEIGHT, f"The query and {counted(len(hits), 'hit')}")
    found = counted(len(hits), "hit") + f", {len(shown)} shown" * (len(shown) < len(hits))
    scene.marks += [silhouette(hits.query, _inside(CELL), BLUE)]
    scene.marks += _caption(0, 0, "query", hits.query.key or "", found)
    for rank, hit in enumerate(shown, 1):
        row, column = divmod(rank, columns)
        scene.marks += _hit_cell(hit, f"{rank}. {hit.key}", column * CELL, row * CELL_HEIGHT)
    return scene


def _hit_cell(hit: Hit, title: str, x: float, y: float) -> list[Mark]:
    distance = f"distance {figure(hit.distance)}{', mirrored' * hit.mirrored}"
    caption = _caption(x, y, title, distance, f"expected {figure(hit.expected)}")
    return [*overlay(hit.alignment, _inside(CELL, x, y)), *caption]


def _caption(x: float, y: float, title: str, *details: str) -> list[Mark]:
    lines = [(title, INK, 9.0), *((detail, SOFT_INK, 8.0) for detail in details)]
    middle, top = x + CELL / 2, y + CELL + LINE / 2
    return [
        Label(middle, top + i * LINE, shortened(text, letters_in(CELL, size)), "middle", ink, size)
        for i, (text, ink, size) in enumerate(lines)
    ]
