"""A grid of thumbnails, each with a caption."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from shapekin._render.scene import FONT_SIZE, INK, SOFT_INK, Box, Label, Mark, Scene, letters_in
from shapekin._render.text import shortened

CELL_WIDTH = 132.0
LINE_HEIGHT = 12.0
DETAIL_FONT_SIZE = 8.0
# A square picture, a title and two lines of detail, and a margin.
CELL_HEIGHT = CELL_WIDTH + 3 * LINE_HEIGHT + 9.0
MAX_COLUMNS = 6
# A longer sheet is slow to draw, and nobody takes it in.
MAX_CELLS = 10 * MAX_COLUMNS


class Cell(NamedTuple):
    """One thumbnail. `draw` gives the marks of its picture, fitted to a box."""

    draw: Callable[[Box], Sequence[Mark]]
    title: str
    details: Sequence[str]


def contact_sheet(cells: Sequence[Cell], description: str) -> Scene:
    """The cells in reading order, in rows that are as evenly filled as they can be."""
    rows = math.ceil(len(cells) / MAX_COLUMNS)
    columns = math.ceil(len(cells) / rows)
    scene = Scene(columns * CELL_WIDTH, rows * CELL_HEIGHT, description)
    for number, cell in enumerate(cells):
        row, column = divmod(number, columns)
        x, y = column * CELL_WIDTH, row * CELL_HEIGHT
        scene.marks += cell.draw(Box.within_square(CELL_WIDTH, x, y))
        scene.marks += _caption(cell, x + CELL_WIDTH / 2, y + CELL_WIDTH + LINE_HEIGHT / 2)
    return scene


def _caption(cell: Cell, middle: float, top: float) -> list[Mark]:
    lines = [(cell.title, INK, FONT_SIZE)]
    lines += [(detail, SOFT_INK, DETAIL_FONT_SIZE) for detail in cell.details]
    labels: list[Mark] = []
    for number, (text, colour, size) in enumerate(lines):
        fitted = shortened(text, letters_in(CELL_WIDTH, size))
        labels.append(Label(middle, top + number * LINE_HEIGHT, fitted, "middle", colour, size))
    return labels
