"""A table of facts about shapes, from a DataFrame or a CSV file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from shapekin._base.errors import ShapeError, option_error
from shapekin._base.types import Metadata
from shapekin._io.frames import is_frame, labels_of, records_of
from shapekin._render.text import first_few

# The column that names the rows if the user names none, as in shapekin's own tables.
KEY_COLUMN = "key"


class Fact(NamedTuple):
    name: str  # a key, or the name of a file
    fields: Metadata


def facts_of(table: Any, on: str | None, encoding: str) -> list[Fact]:
    if isinstance(table, str | os.PathLike):
        return _facts_in_file(Path(table).expanduser(), on, encoding)
    if not is_frame(table):
        raise TypeError(
            f"expected a DataFrame or the path of a CSV file, not {type(table).__name__}"
        )
    records = records_of(table)
    columns = labels_of(table.columns)
    # An index of whole numbers with no name only counts the rows.
    is_counted = table.index.name is None and table.index.dtype.kind in "iu"
    if on is None and is_counted and KEY_COLUMN in columns:
        on = KEY_COLUMN
    if on is None or (str(on) not in columns and on == table.index.name):
        return [Fact(*pair) for pair in zip(labels_of(table.index), records, strict=True)]
    _check_column(str(on), columns)
    return [Fact(_as_name(record.pop(str(on), "")), record) for record in records]


def _as_name(value: object) -> str:
    """One missing value turns a column of whole numbers into floats."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _facts_in_file(path: Path, on: str | None, encoding: str) -> list[Fact]:
    from shapekin._io.support.records import read_columns

    try:
        columns = read_columns(path, encoding)
    except ShapeError as error:
        raise ShapeError(f"{path.name}: ", error.message) from error
    if on is None:
        on = KEY_COLUMN if KEY_COLUMN in columns else next(iter(columns))
    _check_column(on, list(columns))
    facts = [Fact(name, {}) for name in columns.pop(on).cells]
    for name, column in columns.items():
        for fact, value in zip(facts, column.values, strict=True):
            if value is not None:
                fact.fields[name] = value
    return facts


def _check_column(on: str, columns: Sequence[str]) -> None:
    if on not in columns:
        known = first_few([repr(name) for name in columns], 10)
        raise option_error("on", f"is {on!r}, and the table's columns are {known}")
