"""What the numbers on the lines of a YOLO file are.

Every line starts with a class. Then comes a polygon, a box, or a box with key points, all in
fractions of the picture's size. A prediction may add its confidence, and then its track's id. The
file does not say which of these it holds, so that is judged from the numbers.
"""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import shapely

from shapekin._base.polylines import steps
from shapekin._base.types import Floats, Points
from shapekin._io.support.curves import extent

# How far a coordinate may lie outside 0 to 1. Less refuses the polygons that augmentation has moved
# partly off the picture; more takes a table of small numbers for labels.
FRACTION_MARGIN = 0.5

# A box is its centre, width and height.
BOX_NUMBERS = 4

# A file is no YOLO file after this many lines that are not labels, such as a title.
STRANGE_LINES = 3
# Empty predictions prove nothing, so the search for a label goes on for up to this many lines. A
# model finds at most 300 objects by default.
SEARCHED_LINES = 300
# The first few words of a line that is not blank.
LINE_START = re.compile(r"(\S[^\n]{0,200})[^\n]*")

# A last point is a confidence and an id if both its edges are this many times longer than any
# other edge. Lower cuts the tip off a pointed polygon; higher leaves a spike on a coarse one.
STRAY_EDGE_RATIO = 1.5

# Fewer key points than this cannot be told from a small polygon that crosses itself.
LEAST_KEY_POINTS = 5
# Key points may lie outside their box by this share of its size. Less misses predicted ones; more
# lets more polygons pass for key points.
KEY_POINT_MARGIN = 0.1
# Key points jump about: their mean step is over this share of their extent. Lower would include
# the polygons that cross themselves by a slip; higher misses skeletons that are listed in order.
KEY_POINT_STEP = 0.15


def is_yolo(path: Path, text: str) -> bool:
    """Whether one of the first lines is a class and at least four fractions."""
    strange_lines = 0
    empty_predictions = 0
    for line in islice(LINE_START.finditer(text), SEARCHED_LINES):
        try:
            words = line[1].replace(",", ".").split()[: 1 + BOX_NUMBERS]
            category, *numbers = map(float, words)
        except ValueError:
            category = np.nan
            numbers = []
        # The third word of an empty prediction is its track's id.
        fractions = numbers if len(numbers) == BOX_NUMBERS else numbers[:1]
        if not (category.is_integer() and are_fractions(np.array(fractions))):
            strange_lines += 1
            if strange_lines == STRANGE_LINES:
                return False
        elif len(numbers) == BOX_NUMBERS:
            return True
        else:
            empty_predictions += 1
    return empty_predictions > 0 and not strange_lines and "labels" in path.parts


def are_fractions(numbers: Floats) -> bool:
    return bool((np.abs(numbers - 0.5) <= 0.5 + FRACTION_MARGIN).all())


def have_track_ids(rows: Sequence[Floats], last_words: Sequence[str], is_dataset: bool) -> bool:
    """Whether the last number of every line is a track's id. `rows` are without their classes.

    Ids are whole numbers from 1, and no two in a frame are the same. An id over 1 cannot be a
    fraction. But a lone line that ends in "0.9 1" may end with a point on the picture's border.
    """
    if not rows or not all(word.isdigit() for word in last_words):
        return False
    if not all(len(row) and row[-1] >= 1 for row in rows):
        return False
    if any(row[-1] > 1 for row in rows):
        return True
    if is_dataset or len(rows) > 1 or len(rows[0]) % 2:
        return False
    points = rows[0].reshape(-1, 2)
    others = points[:-1]
    if len(others) < 3:
        return True
    longest_edge = steps(np.vstack([others, others[:1]])).max()
    stray_edges = steps(points[[-2, -1, 0]])
    return bool(others[:, 1].max() < 1 and stray_edges.min() > STRAY_EDGE_RATIO * longest_edge)


def have_visibility_flags(row: Floats) -> bool:
    """Whether a box is followed by x, y and a flag of 0, 1 or 2 for each key point."""
    if len(row) <= BOX_NUMBERS or (len(row) - BOX_NUMBERS) % 3:
        return False
    key_points = row[BOX_NUMBERS:].reshape(-1, 3)
    flags = key_points[:, 2]
    if flags.max() != 2 or not np.isin(flags, (0, 1, 2)).all():
        return False
    # A 2 at the very end may be a track's id, and a 0 a point on the picture's border. But a key
    # point with a flag of 0 is written as 0 0 0.
    return bool(2 in flags[:-1] or not key_points[flags == 0].any())


def look_like_key_points(rows: Sequence[Floats]) -> bool:
    """Whether all lines are a box and key points, in a set that has no description to say so."""
    if len({len(row) for row in rows}) != 1:
        return False
    return all(_is_box_with_key_points(row) for row in rows)


def _is_box_with_key_points(row: Floats) -> bool:
    if len(row) < BOX_NUMBERS + 2 * LEAST_KEY_POINTS:
        return False
    # A key point is x and y, perhaps with a confidence. So is the line, which leaves one over.
    for width in (2, 3):
        count, left_over = divmod(len(row) - BOX_NUMBERS, width)
        key_points = row[BOX_NUMBERS:][: count * width].reshape(count, width)[:, :2]
        if left_over <= 1 and _jump_about_in_box(key_points, row[:2], row[2:BOX_NUMBERS]):
            polygon = row[: len(row) // 2 * 2].reshape(-1, 2)
            return not shapely.is_simple(shapely.linearrings(polygon))
    return False


def _jump_about_in_box(key_points: Points, centre: Floats, size: Floats) -> bool:
    # A key point that was not seen is written as 0 0.
    seen = key_points[key_points.any(axis=1)]
    if len(seen) < 2 or (np.abs(seen - centre) > (0.5 + KEY_POINT_MARGIN) * size).any():
        return False
    # The points of a small polygon lie well within the box that its first two seem to give.
    fill_box = (np.ptp(seen, axis=0) > size / 2).any()
    return bool(fill_box and steps(seen).mean() > KEY_POINT_STEP * extent(seen))
