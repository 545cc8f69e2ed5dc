"""Delimited text as rows of cells, for tables of points and tables of facts alike."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.support.numbers import is_number

# In order of preference: a comma may also be a decimal mark, and a space part of a name.
DELIMITERS = ("\t", ";", ",", "|", " ")
# The header and the first data must come within this many rows. More would allow longer titles,
# but every delimiter is tried on them all.
SAMPLED_ROWS = 100

UNIT = re.compile(rf"\s*[(\[]?(-?|px|pixels?|deg|{'|'.join(METRES_PER_UNIT)})[)\]]?\s*")
LINE = re.compile(r".*\n?")


class Row(NamedTuple):
    line: int  # the number of its last line in the file
    cells: list[str]  # without the empty cells at its end
    width: int  # the number of cells, with those


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold something. A space as the delimiter stands for any run of white space."""
    # One cell of WKT can be longer than the csv module's limit, which it has no option for.
    if len(text) > csv.field_size_limit():
        csv.field_size_limit(len(text))
    lines = (match.group() for match in LINE.finditer(text))
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield Row(reader.line_num, cells, width)
    except csv.Error as error:
        raise ShapeError(f"line {reader.line_num} cannot be split into cells: {error}") from None


def first_rows(text: str, delimiter: str) -> list[Row]:
    return list(islice(split_rows(text, delimiter), SAMPLED_ROWS))


def is_comment(cells: list[str]) -> bool:
    """A row whose first cell is an id such as #12, or a spreadsheet's #N/A, is no comment."""
    first = cells[0].strip()
    return first.startswith("#") and (first[1:2] in " #" or not any(map(is_number, cells)))


def is_row_of_units(cells: list[str]) -> bool:
    return all(map(UNIT.fullmatch, cells))


def with_units(header: list[str], units: list[str]) -> list[str]:
    """The names of the columns, each followed by the unit that the row below gives it."""
    pairs = zip_longest(header, units[: len(header)], fillvalue="")
    return [f"{name} {unit}" if unit.strip(" -") else name for name, unit in pairs]


def pad_rows(rows: list[Row], width: int, delimiter: str) -> None:
    """Fill each row up to `width` with empty cells. A row with more is an error."""
    for line, cells, _ in rows:
        if len(cells) > width:
            has_split_number = delimiter == "," and sum(map(is_number, cells)) > 1
            advice = ". If commas are decimal marks, separate the cells by semicolons or tabs"
            raise ShapeError(
                f"line {line} has {len(cells)} cells where {width} were expected",
                advice if has_split_number else "",
            )
        if len(cells) < width:
            cells += [""] * (width - len(cells))
