"""A table of facts, with no coordinates, as people and spreadsheets save it."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from shapekin._base.errors import ShapeError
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
from shapekin._io.support.numbers import is_number, typed_column
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text
from shapekin._render.table import without_formula_guard

# Excel takes the delimiter from a first line such as "sep=;".
DELIMITER_LINE = re.compile(r'(?i)"?sep=([^\n"])"?[,;\t]*(?=\n)')


class Records(NamedTuple):
    header: list[str]
    rows: list[list[str]]  # each as long as the header


class Column(NamedTuple):
    cells: list[str]  # as they were typed, which is how a key is to be matched
    values: list[int | float | None] | list[str | None]  # as `typed_column` gives them


def read_columns(path: Path, encoding: str = "utf-8-sig") -> dict[str, Column]:
    """A table's columns by name. Between semicolons, the comma in 1,250 is a decimal mark."""
    text = read_text(path, ReadOptions(encoding=encoding))
    delimiter = _delimiter(text)
    header, rows = parse_records(text, delimiter)
    columns = {name: [row[position] for row in rows] for position, name in enumerate(header)}
    return {
        name: Column(cells, typed_column(cells, commas_are_decimal=delimiter == ";"))
        for name, cells in columns.items()
    }


def _delimiter(text: str) -> str:
    """The delimiter that gives the most rows the same number of cells."""
    if stated := DELIMITER_LINE.match(text):
        return stated.group(1)

    def even_rows(delimiter: str) -> int:
        widths = Counter(row.width for row in first_rows(text, delimiter) if row.width > 1)
        return max(widths.values(), default=0)

    best = max((delimiter for delimiter in DELIMITERS if delimiter != " "), key=even_rows)
    if even_rows(best):
        return best
    # Spaces also lie within the names of a single column, so they must split every row alike.
    return " " if even_rows(" ") == len(first_rows(text, " ")) else ","


def parse_records(text: str, delimiter: str) -> Records:
    """The header and the rows, without titles, comments, empty columns and formula guards."""
    rows = list(split_rows(text, delimiter))[1 if DELIMITER_LINE.match(text) else 0 :]
    if not rows:
        raise ShapeError("it is empty")
    start = _header_position(rows[:SAMPLED_ROWS], delimiter)
    first, *rows = rows[start:]
    rows = [
        row
        for row in rows
        if row.cells != first.cells and not (len(row.cells) == 1 and is_comment(row.cells))
    ]
    header = [without_formula_guard(cell.strip()) for cell in first.cells]
    if rows and lacks_row_names(first.width, rows[0].cells, delimiter):
        header.insert(0, "")
    if len(rows) > 1 and len(header) > 1 and is_row_of_units(rows[0].cells):
        header = with_units(header, rows.pop(0).cells)
    header += [""] * (first.width - len(header))
    pad_rows(rows, len(header), delimiter)

    kept = [
        position
        for position, name in enumerate(header)
        if name or any(row.cells[position].strip() for row in rows)
    ]
    names = [header[position] or f"column {position + 1}" for position in kept]
    for name, count in Counter(names).items():
        if count > 1:
            raise ShapeError(f"it has {count} columns named {name!r}. Rename them")
    return Records(
        names, [[without_formula_guard(row.cells[at].strip()) for at in kept] for row in rows]
    )


def _header_position(rows: list[Row], delimiter: str) -> int:
    """The first row that names most of the table's columns. The rows above it are titles."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    for position, (row, below) in enumerate(pairwise(rows)):
        if lacks_row_names(row.width, below.cells, delimiter):
            return position
        # Pandas leaves the column of its index without a name.
        names = sum(bool(cell.strip()) for cell in [row.cells[0] or "index", *row.cells[1:]])
        is_wide_enough = row.width >= width and 2 * names > width
        if is_wide_enough and not _is_title(row, rows[position + 1 : position + 3]):
            return position
    return 0


def _is_title(row: Row, below: list[Row]) -> bool:
    """Whether a row that is as wide as the table is a comment, or a title with commas in it."""
    if row.cells[0].startswith(("# ", "##")) and not any(map(is_number, below[0].cells)):
        return True
    if len(below) < 2:
        return False
    header, data = below
    stands_apart = header.line > row.line + 1 and data.line == header.line + 1
    is_shorter = len(row.cells) < len(header.cells)
    names_follow = not any(map(is_number, header.cells)) and any(map(is_number, data.cells))
    return (stands_apart or is_shorter) and names_follow and not is_row_of_units(header.cells)
