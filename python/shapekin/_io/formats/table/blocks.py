"""Blank lines in a table without ids. They may separate outlines, or be strays within one."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.polylines import steps
from shapekin._base.types import Points

# A curve runs on across a blank line if the jump there is within this many of its longest steps,
# and its ends would otherwise be further apart than that. A lower value splits an unevenly spaced
# outline; a higher one joins neighbouring outlines.
STEP_RATIO = 2


def outline_starts(points: Points, lines: list[int]) -> list[int]:
    """The rows, after the first, at which a blank line starts another outline."""
    spacing = np.diff(lines)
    if not len(spacing):
        return []
    # Some programs leave a blank line after every row.
    rows = (np.flatnonzero(spacing > spacing.min()) + 1).tolist()
    blanks = zip(rows, _breaks(points, rows), strict=True)
    starts = [row for row, blank in blanks if not blank.is_clearly_stray]
    if starts and _could_be_one_outline(points, starts):
        raise ShapeError(
            f"the blank line above line {lines[starts[0]]} may or may not start another outline. "
            "Give each outline a name in an id column, or use ",
            Option("id_column", [], function="read"),
            " for one shape",
        )
    return starts


class Break(NamedTuple):
    """The distances around a blank line."""

    jump: float  # from the point above it to the point below
    step: float  # the longest step within the blocks on either side
    gap: float  # the greater of those blocks' distances between their own two ends
    fewest_points: int  # in either block

    @classmethod
    def between(cls, before: Points, after: Points) -> "Break":
        return cls(
            jump=math.dist(before[-1], after[0]),
            step=max(float(steps(block).max(initial=0)) for block in (before, after)),
            gap=max(math.dist(block[0], block[-1]) for block in (before, after)),
            fewest_points=min(len(before), len(after)),
        )

    @property
    def is_clearly_stray(self) -> bool:
        is_no_outline = self.fewest_points < 3 or self.gap > STEP_RATIO * self.step
        return self.fewest_points == 1 or (self.jump <= STEP_RATIO * self.step and is_no_outline)

    @property
    def may_be_stray(self) -> bool:
        return self.jump < min(self.gap, STEP_RATIO * self.step)


def _breaks(points: Points, rows: list[int]) -> list[Break]:
    return [Break.between(*blocks) for blocks in pairwise(np.split(points, rows))]


def _could_be_one_outline(points: Points, starts: list[int]) -> bool:
    if not all(blank.may_be_stray for blank in _breaks(points, starts)):
        return False
    import shapely

    return bool(shapely.is_simple(shapely.linearrings(points)))
