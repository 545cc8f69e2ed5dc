"""Cellpose's outline files: a line of x,y,x,y,... for each cell.

Cellpose lists the pixels along the inside of a cell's edge. A polygon through them would be half a
pixel too small all round, which is a tenth of a small cell's area. So the cell's mask is made
again and traced, and gives the same outline as Cellpose's label image does.
"""

import re
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._io.support.annotations import region_item, rings_item
from shapekin._io.support.documents import as_pairs
from shapekin._io.support.items import Items, ShapeItem, parse_item
from shapekin._io.support.masks import check_mask_size, trace_pixels
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import check_point_count

# What Cellpose adds to a picture's name for the file of its outlines.
OUTLINES_ENDING = "_cp_outlines"

# Cellpose writes an empty line for a cell with fewer pixels along its edge than this.
LEAST_POINTS = 5
# A line that may be a cell's. The bound keeps a look at another kind of file short.
WHOLE_NUMBER_PAIRS = re.compile(r"\s*(\d{1,6},\d{1,6}(?:,\d{1,6},\d{1,6}){0,100000}+)\s*$", re.M)


def recognises(path: Path, text: str) -> bool:
    """Whether the file has Cellpose's name, or begins with a cell as Cellpose writes one."""
    if OUTLINES_ENDING in path.stem:
        return True
    first_line = WHOLE_NUMBER_PAIRS.match(text)
    return first_line is not None and _is_pixel_chain(_points(first_line[1]))


def read_lines(text: str, options: ReadOptions) -> Items:
    check_point_count(text.count(",") // 2)
    for line in text.splitlines():
        yield parse_item(None, _cell, line, options)


def _cell(line: str, options: ReadOptions) -> ShapeItem | str:
    if not line.strip():
        return "its line is empty, as Cellpose leaves it for a cell of a few pixels"
    points = _points(line)
    if _is_pixel_chain(points):
        return rings_item(_trace(points, options), {})
    return region_item([[points]], {})


def _points(line: str) -> Points:
    if "," not in line:
        raise ShapeError("its line is not x,y,x,y,... with commas between the numbers")
    return as_pairs(line.strip().rstrip(",").split(","), "its line")


def _is_pixel_chain(points: Points) -> bool:
    """Whether each point is a pixel that touches the next, and the last touches the first."""
    if len(points) < LEAST_POINTS or (points % 1).any():
        return False
    return bool(np.abs(np.diff(points, axis=0, append=points[:1])).max() == 1)


def _trace(chain: Points, options: ReadOptions) -> list[Points]:
    """The rings of the mask that holds the chain's pixels and all those inside it."""
    corner = chain.min(axis=0)
    x, y = (chain - corner).astype(np.int64).T
    height, width = y.max() + 1, x.max() + 1
    check_mask_size(height, width)
    # By the even-odd rule, each step between two rows switches the rest of the upper row.
    goes_down = np.diff(y, append=y[:1]) > 0
    came_up = np.diff(y, prepend=y[-1:]) < 0
    is_switch = goes_down ^ came_up
    mask = np.zeros((height, width), bool)
    np.logical_xor.at(mask, (y[is_switch], x[is_switch]), True)
    np.logical_xor.accumulate(mask, axis=1, out=mask)
    mask[y, x] = True
    return [ring + corner for ring in trace_pixels(mask, options)]
