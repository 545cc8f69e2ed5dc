"""The layout of the tables that `write` makes, and how a value is held in a cell.

There is a row for each point. A cell of text holds the text, behind a guard if a spreadsheet would
run it. Any other value is written as JSON, and so is text that a table would not give back as it
was. The last column lists the cells of its row that are not plain text.
"""

import json
import re
from typing import Any, Literal, NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._io.support.documents import parse_json
from shapekin._io.support.numbers import typed_column
from shapekin._render.table import with_formula_guard, without_formula_guard

POINT_COLUMNS = ("key", "contour", "point", "x", "y")
SHAPE_COLUMNS = ("closed", "y_axis", "units")
# These are written only if some shape came from a map.
MAP_COLUMNS = ("longitude", "latitude", "georeference")
TYPES_COLUMN = "cell_types"
OWN_COLUMNS = {*POINT_COLUMNS, *SHAPE_COLUMNS, *MAP_COLUMNS, TYPES_COLUMN}

# A table with these columns is taken to be one that `write` made.
TELLING_COLUMNS = (*POINT_COLUMNS, "closed")
# What stands before the name of a field that cannot be a column's name as it is.
FIELD_PREFIX = "metadata."
# Control characters other than a tab and a line feed, which readers of text change or refuse.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")


class Cell(NamedTuple):
    text: str
    # "json" if the text is JSON or, for null, empty. "text" marks text that is empty.
    type: Literal["json", "text"] | None = None


def as_cell(value: Any) -> Cell:
    if value is None:
        return Cell("", "json")
    if isinstance(value, str) and not value:
        return Cell("", "text")
    if isinstance(value, str) and _is_plain(value):
        return Cell(with_formula_guard(value))
    return Cell(with_formula_guard(json.dumps(value, ensure_ascii=False)), "json")


def cell_value(text: str, type: object) -> Any:
    """The value that `as_cell` was given, or the nearest to what a user has typed there since."""
    text = without_formula_guard(text)
    if type != "json":
        return text
    # A spreadsheet saves true as TRUE.
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        return parse_json(text)
    except ShapeError:
        return typed_column([text], commas_are_decimal=True)[0]


def column_name(field: str) -> str:
    is_free = field.lower() not in OWN_COLUMNS and not field.startswith(FIELD_PREFIX)
    if is_free and field and _is_plain(field):
        return with_formula_guard(field)
    # The names in a header are stripped when it is read, so white space is escaped too.
    escaped = json.dumps(field, ensure_ascii=False)[1:-1]
    return FIELD_PREFIX + re.sub(r"\s", lambda space: f"\\u{ord(space[0]):04x}", escaped)


def field_name(column: str) -> str:
    if not column.startswith(FIELD_PREFIX):
        return without_formula_guard(column)
    return str(parse_json(f'"{column.removeprefix(FIELD_PREFIX)}"', f"the column name {column!r}"))


def _is_plain(text: str) -> bool:
    return text == text.strip() and not CONTROL.search(text)
