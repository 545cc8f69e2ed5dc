"""Delimited text as named columns, without the titles and notes around it."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.support.items import ForeignFileError
from shapekin._io.support.numbers import is_number

# In order of preference: a comma may also be a decimal mark, and a space part of a name.
DELIMITERS = ("\t", ";", ",", "|", " ")
# The header and the first numbers must come within this many rows.
SAMPLED_ROWS = 100

# The names that R and pandas give to columns that had none.
NAMELESS = re.compile(r"|[VX]\d|\d")
UNIT = re.compile(rf"\s*[(\[]?(-?|px|pixels?|deg|{'|'.join(METRES_PER_UNIT)})[)\]]?\s*")
SUMMARY = re.compile(r"(?i)\s*(grand )?(total|sum|mean|average):?\s*")

Row = tuple[int, list[str]]  # with its line number


class Cells(NamedTuple):
    header: list[str] | None
    columns: list[tuple[str, ...]]
    lines: list[int]
    delimiter: str


def parse_table(text: str, is_header: Callable[[list[str]], bool]) -> Cells:
    samples = {mark: _sample(text, mark) for mark in DELIMITERS}
    delimiter = max(DELIMITERS, key=lambda mark: _fit(samples[mark], is_header))
    if not _fit(samples[delimiter], is_header)[0]:
        raise ForeignFileError("it is not a table with x and y columns of numbers")
    rows = list(_rows(text, delimiter))
    header, start = _find_header(rows[:SAMPLED_ROWS], is_header)
    rows = [row for row in rows[start:] if not _is_comment(row[1])]
    if header and rows and all(map(UNIT.fullmatch, rows[0][1])):
        units = zip_longest(header, rows.pop(0)[1][: len(header)], fillvalue="")
        header = [f"{name} {unit}" if unit.strip(" -") else name for name, unit in units]
    while len(rows) > 1 and _is_note(rows[-1][1], rows[-2][1]):
        rows.pop()
    if not rows:
        raise ShapeError("it has a header, but no rows of points")

    if header and len(rows[0][1]) == len(header) + 1 and rows[0][1][0] == "1" and delimiter != ",":
        header = ["", *header]  # R's write.table does not name its row numbers
    width = len(header or rows[0][1])
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) > width:
                raise ShapeError(
                    f"line {line} has {len(cells)} cells where {width} were expected. If commas "
                    "are decimal marks, separate the cells by semicolons or tabs"
                )
            cells += [""] * (width - len(cells))
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    return Cells(header, columns, [line for line, _ in rows], delimiter)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold something, without empty cells at their ends."""
    lines = (line.group() for line in re.finditer(r".*\n?", text))
    if delimiter == " ":
        reader = csv.reader(
            (" ".join(line.split()) for line in lines), delimiter=" ", skipinitialspace=True
        )
    else:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise ShapeError(f"line {reader.line_num} cannot be split into cells: {error}") from None


def _sample(text: str, delimiter: str) -> list[Row]:
    try:
        return list(islice(_rows(text, delimiter), SAMPLED_ROWS))
    except ShapeError:  # with the wrong delimiter, a long row is one cell too large to read
        return []


def _has_point(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) >= 2


def _is_comment(cells: list[str]) -> bool:
    """Not a row whose first cell is an id such as #12, or a spreadsheet's #N/A."""
    first = cells[0].strip()
    return first.startswith("#") and (first[1:2] in " #" or not any(map(is_number, cells)))


def _is_note(cells: list[str], above: list[str]) -> bool:
    if cells[0] == above[0] or is_number(cells[0]):
        return False
    return bool(SUMMARY.fullmatch(cells[0])) or (len(cells) == 1 and not cells[0][0].isdigit())


def _fit(rows: list[Row], is_header: Callable[[list[str]], bool]) -> tuple[bool, bool, float]:
    """Whether this way of splitting gives a table at all, a header, and what share of numbers."""
    cells = [cell for _, row in rows if _has_point(row) for cell in row]
    share = sum(map(is_number, cells)) / max(len(cells), 1)
    tidy = sum(_has_point(row) for _, row in rows) > len(rows) / 2 and share >= 0.5
    headed = _header_row(rows, is_header) is not None
    return tidy or headed, headed, share


def _header_row(rows: list[Row], is_header: Callable[[list[str]], bool]) -> int | None:
    """A title may mention x and y too, but has no numbers just below it."""
    for index, (_, cells) in enumerate(rows):
        if is_header(cells):
            below = [row for _, row in rows[index + 1 : index + 4]]
            if any(map(_has_point, below)) and not any(map(is_header, below[:2])):
                return index
    return None


def _find_header(
    rows: list[Row], is_header: Callable[[list[str]], bool]
) -> tuple[list[str] | None, int]:
    """The header, if there is one, and the row at which the points start."""
    if (index := _header_row(rows, is_header)) is not None:
        header = [cell.strip() for cell in rows[index][1]]
        if header[0] == "#" and len(header) > len(rows[index + 1][1]):
            header.pop(0)  # NumPy's savetxt writes the header as a comment
        return header, index + 1
    numeric = [index for index, (_, cells) in enumerate(rows) if _has_point(cells)]
    numeric = [index for index in numeric if not _is_comment(rows[index][1])] or numeric
    width = len(rows[numeric[len(numeric) // 2]][1])
    start = next(
        index
        for index in numeric
        if len(rows[index][1]) == width or all(map(is_number, rows[index][1]))
    )
    first, above = rows[start][1], rows[start - 1][1] if start else []
    counted = [cell for cell in first if cell] == ["0", "1"]
    if counted and all("." in cells[-1] for _, cells in rows[start + 1 :]):
        return None, start + 1  # pandas numbers the columns
    if len(above) == width and not _is_comment(above) and not all(map(NAMELESS.fullmatch, above)):
        if any(map(is_number, above)):
            return None, start - 1  # a damaged first point, which its shape will report
        names = ", ".join(repr(cell[:20]) for cell in above[:6])
        raise ForeignFileError(f"its columns are {names}. Name those of the points x and y")
    return None, start
