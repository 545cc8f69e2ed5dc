"""A table of points as named columns, without the titles and notes around it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._io.formats.table.names import is_header
from shapekin._io.support.delimited import (
    DELIMITERS,
    SAMPLED_ROWS,
    Row,
    first_rows,
    is_comment,
    is_row_of_units,
    lacks_row_names,
    pad_rows,
    split_rows,
    with_units,
)
from shapekin._io.support.items import ForeignFileError
from shapekin._io.support.numbers import is_number

# The share of numbers in a row is judged from about this many of its cells. With fewer, a few
# columns of text decide it; with more, a wide table is slow to start.
SAMPLED_CELLS = 64
# Rows are turned into columns this many at a time. If many more are alive at once, most of the time
# goes into Python's garbage collector; fewer leave no room for the notes at a table's end.
ROWS_AT_ONCE = 100

# The names that R and pandas give to columns that had none.
NAMELESS = re.compile(r"|[VX]\d|\d")
SUMMARY = re.compile(r"(?i)\s*(grand )?(total|sum|mean|average):?\s*")


class Cells(NamedTuple):
    header: list[str] | None
    columns: list[list[str]]
    lines: list[int]  # the line number of each row
    delimiter: str


class Fit(NamedTuple):
    """How well a delimiter splits a text. A greater tuple is a better fit."""

    is_table: bool
    has_header: bool
    share_of_numbers: float


class Start(NamedTuple):
    header: list[str] | None
    row: int  # the position of the first row of points


def parse_table(text: str) -> Cells:
    fits = {mark: _fit(first_rows(text, mark)) for mark in DELIMITERS if mark in text}
    delimiter = max(fits, key=fits.__getitem__, default=None)
    if delimiter is None or not fits[delimiter].is_table:
        raise ForeignFileError("it is not a table with x and y columns of numbers")
    all_rows = split_rows(text, delimiter)
    sample = list(islice(all_rows, SAMPLED_ROWS))
    header, start = _find_start(sample)
    data = _data_rows(chain(sample[start:], all_rows), header)

    rows = list(islice(data, ROWS_AT_ONCE))
    if header and rows and is_row_of_units(rows[0].cells):
        header = with_units(header, rows.pop(0).cells)
    if not rows:
        raise ShapeError("it has a header, but no rows of points")
    if header and lacks_row_names(len(header), rows[0].cells, delimiter):
        header = ["", *header]
    table = Cells(header, [[] for _ in header or rows[0].cells], [], delimiter)

    # The latest rows are held back, since the table may end in notes.
    while further := list(islice(data, ROWS_AT_ONCE)):
        rows += further
        _append(table, rows[:-ROWS_AT_ONCE])
        del rows[:-ROWS_AT_ONCE]
    while len(rows) > 1 and _is_note(rows[-1].cells, rows[-2].cells):
        rows.pop()
    _append(table, rows)
    return table


def _data_rows(rows: Iterable[Row], header: list[str] | None) -> Iterator[Row]:
    """The rows without comments, and without the headers of further files that were joined on."""
    for row in rows:
        if row.cells != header and not ("#" in row.cells[0] and is_comment(row.cells)):
            yield row


def _append(table: Cells, rows: list[Row]) -> None:
    if rows:
        pad_rows(rows, len(table.columns), table.delimiter)
        further_columns = zip(*(row.cells for row in rows), strict=True)
        for column, cells in zip(table.columns, further_columns, strict=True):
            column.extend(cells)
        table.lines.extend(row.line for row in rows)


def _has_point(cells: list[str]) -> bool:
    return len(list(islice(filter(is_number, cells), 2))) == 2


def _is_note(cells: list[str], above: list[str]) -> bool:
    """Whether a last row is a total or a footnote."""
    if cells[0] == above[0] or is_number(cells[0]):
        return False
    return bool(SUMMARY.fullmatch(cells[0])) or (len(cells) == 1 and not cells[0][0].isdigit())


def _fit(rows: list[Row]) -> Fit:
    with_points = [row.cells for row in rows if _has_point(row.cells)]
    sample = [cell for cells in with_points for cell in cells[:: 1 + len(cells) // SAMPLED_CELLS]]
    share = sum(map(is_number, sample)) / max(len(sample), 1)
    is_mostly_numbers = len(with_points) > len(rows) / 2 and share >= 0.5
    has_header = _header_position(rows) is not None
    return Fit(is_mostly_numbers or has_header, has_header, share)


def _header_position(rows: list[Row]) -> int | None:
    """A title may mention x and y too, but has no numbers just below it."""
    for position, row in enumerate(rows):
        if is_header(row.cells):
            below = [row.cells for row in rows[position + 1 : position + 4]]
            if any(map(_has_point, below)) and not any(map(is_header, below[:2])):
                return position
    return None


def _find_start(rows: list[Row]) -> Start:
    position = _header_position(rows)
    if position is None:
        return Start(None, _first_row_without_header([row.cells for row in rows]))
    header = [cell.strip() for cell in rows[position].cells]
    # NumPy's savetxt writes the header as a comment.
    if header[0] == "#" and len(header) > len(rows[position + 1].cells):
        header.pop(0)
    return Start(header, position + 1)


def _first_row_without_header(rows: list[list[str]]) -> int:
    numeric = [position for position, cells in enumerate(rows) if _has_point(cells)]
    numeric = [position for position in numeric if not is_comment(rows[position])] or numeric
    width = len(rows[numeric[len(numeric) // 2]])
    start = next(
        position
        for position in numeric
        if len(rows[position]) == width or all(map(is_number, rows[position]))
    )
    # Pandas numbers the columns 0 and 1, and writes every float with a point.
    is_numbering = [cell for cell in rows[start] if cell] == ["0", "1"]
    if is_numbering and all("." in cells[-1] for cells in rows[start + 1 :]):
        return start + 1
    above = rows[start - 1] if start else []
    if len(above) != width or is_comment(above) or all(map(NAMELESS.fullmatch, above)):
        return start
    # A row with one number is a damaged first point, which its shape will report.
    if any(map(is_number, above)):
        return start - 1
    names = ", ".join(repr(cell[:20]) for cell in above[:6])
    raise ForeignFileError(f"its columns are {names}. Name those of the points x and y")
