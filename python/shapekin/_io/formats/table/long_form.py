"""Tables with one point to a row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.polylines import steps
from shapekin._base.types import Metadata, Points
from shapekin._io.formats.table.axes import parse_points
from shapekin._io.formats.table.blocks import outline_starts
from shapekin._io.formats.table.cells import Cells
from shapekin._io.formats.table.columns import (
    Columns,
    choose_id,
    filled_down,
    named_columns,
    names_each_row,
    whole_numbers,
)
from shapekin._io.formats.table.names import counts_points, measures_objects
from shapekin._io.support.curves import extent
from shapekin._io.support.items import ForeignFileError, Items, ShapeItem, parse_item
from shapekin._io.support.numbers import is_number
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.outlines import outline_item

# Points are scattered if there are at least this many and their median step is over this share of
# their extent. Random points step 0.35 of it. Lower values would refuse a set of landmarks.
LEAST_SCATTERED = 12
SCATTERED_STEP = 0.2


@dataclass
class LongTable:
    cells: Cells
    x: Sequence[str]
    y: Sequence[str]
    others: Columns
    options: ReadOptions

    def items(self) -> Items:
        if self.options.id_column is not None:
            id_names = named_columns(self.others, self.options.id_column)
            groups = self._rows_by_id(id_names)
            counters = []
        else:
            id_names = self._id_names()
            groups = self._rows_by_id(id_names)
            self._check_rows_are_points(groups[0][1], id_names)
            if len(groups) == 1:
                groups = list(self._blocks(*groups[0]))
            counters = [name for name in self.others if counts_points(name)]
        for id, rows in groups:
            yield parse_item(id, self._shape, rows, counters)

    def _id_names(self) -> list[str]:
        name = choose_id({name: filled_down(column) for name, column in self.others.items()})
        if any(names_each_row(name, column) for name, column in self.others.items()):
            raise _not_an_outline("each row has its own name, so it is a list of places")
        return [] if name is None else [name]

    def _rows_by_id(self, id_names: list[str]) -> list[tuple[str, list[int]]]:
        if not id_names:
            return [("", list(range(len(self.x))))]
        groups = defaultdict(list)
        columns = (filled_down(self.others[name]) for name in id_names)
        for row, names in enumerate(zip(*columns, strict=True)):
            groups[names].append(row)
        return [(".".join(names), rows) for names, rows in groups.items()]

    def _check_rows_are_points(self, rows: list[int], id_names: list[str]) -> None:
        """Refuse a table of measured objects, such as ImageJ's results, by its first shape."""
        measured = []
        for name, column in self.others.items():
            values = {column[row] for row in rows}
            is_varied = 2 * len(values) > len(rows) > 2 and all(map(is_number, values))
            if is_varied and name not in id_names and not counts_points(name):
                measured.append(name)
        named = [name for name in measured if measures_objects(name)]
        if named or (measured and self._is_scattered(rows)):
            name = (named or measured)[0]
            raise _not_an_outline(f"each row has its own {name!r}, so it lists objects' centres")

    def _is_scattered(self, rows: list[int]) -> bool:
        points = self._points_or_none(rows)
        if points is None or len(points) < LEAST_SCATTERED:
            return False
        return bool(np.median(steps(points)) > SCATTERED_STEP * extent(points))

    def _blocks(self, id: str, rows: list[int]) -> Iterator[tuple[str, list[int]]]:
        """The rows of each outline, where blank lines separate them."""
        lines = self.cells.lines
        has_blank_lines = lines[-1] - lines[0] >= len(lines)
        starts = outline_starts(self._points(rows), lines) if has_blank_lines else []
        for start, stop in pairwise([0, *starts, len(rows)]):
            yield "" if starts else id, rows[start:stop]

    def _shape(self, rows: list[int], counters: list[str]) -> ShapeItem | str:
        for name in counters:
            rows = _in_order(rows, name, self.others[name])
        metadata: Metadata = {}
        for name, column in self.others.items():
            values = {cell.strip() for cell in {column[row] for row in rows}} - {""}
            if name and len(values) == 1:
                metadata[name] = values.pop()
        return outline_item(self._points(rows), self.options.closed, metadata)

    def _points(self, rows: list[int]) -> Points:
        words = [""] * (2 * len(rows))
        words[0::2] = [self.x[row] for row in rows]
        words[1::2] = [self.y[row] for row in rows]
        return parse_points(words, [self.cells.lines[row] for row in rows], self.cells.delimiter)

    def _points_or_none(self, rows: list[int]) -> Points | None:
        """A fault in the numbers is left for the shape to report."""
        try:
            return self._points(rows)
        except ShapeError:
            return None


def _not_an_outline(reason: str) -> ForeignFileError:
    return ForeignFileError(
        f"{reason}, not an outline. Pass ", Option("id_column", []), " to join the rows into one"
    )


def _in_order(rows: list[int], name: str, column: Sequence[str]) -> list[int]:
    """A table that was sorted by something else still says in which order its points run."""
    counts = whole_numbers([column[row] for row in rows])
    if counts is None:
        return rows
    row_of_count = dict(zip(counts, rows, strict=True))
    if len(row_of_count) == len(rows):
        return [row_of_count[count] for count in sorted(row_of_count)]
    # One repeat is the first point again, closing the outline.
    if 1 < len(row_of_count) < len(rows) - 1:
        raise ShapeError(
            f"the count in column {name!r} starts again, as if several shapes shared one name. "
            "Give each an id, or pass ",
            Option("id_column"),
        )
    return rows
