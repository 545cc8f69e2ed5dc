"""CSV and other delimited text: one point to a row, or one shape to a row."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapekin._errors import ShapeError
from shapekin._types import Metadata, Points
from shapekin.readers import _columns
from shapekin.readers._cells import Table, parse_table
from shapekin.readers._curves import decide_closed
from shapekin.readers._maps import project
from shapekin.readers._numbers import parse_numbers
from shapekin.readers._source import (
    ForeignFileError,
    Found,
    Items,
    Options,
    as_list,
    attempt,
    read_text,
)

Columns = dict[str, list[str]]


def read(path: Path, options: Options) -> Items:
    return read_table(read_text(path, options), options)


def read_table(text: str, options: Options) -> Items:
    table = parse_table(text, _columns.is_header)
    header = table.header or _columns.invent_header(table)
    axes: dict[str, int] = {}
    # Where a table has both, x and y are the outline and longitude only says where it was found.
    for index in sorted(range(len(header)), key=lambda index: _is_degrees(header[index])):
        if axis := _columns.axis_of(header[index]):
            if axis in axes and not _is_degrees(header[index]):
                raise ShapeError(f"both {header[axes[axis]]!r} and {header[index]!r} are {axis}")
            axes.setdefault(axis, index)
    if any(len(set(table.columns[index])) > 1 for axis, index in axes.items() if axis[0] == "z"):
        raise ShapeError("its points are three-dimensional. Remove the z column")
    others = {
        name: list(column)
        for index, (name, column) in enumerate(zip(header, table.columns, strict=True))
        if index not in axes.values()
    }
    if "x" in axes and "y" in axes:
        return _point_rows(table, header[axes["x"]], axes["x"], axes["y"], others, options)
    return _shape_rows(table, axes, others, options)


def _is_degrees(name: str) -> bool:
    return not _columns.DEGREES.keys().isdisjoint(_columns.words(name))


def _id_columns(columns: Columns, wanted: str | Sequence[str]) -> list[str]:
    spelled = {name.lower(): name for name in columns}
    for name in as_list(wanted):
        if name.lower() not in spelled:
            raise ShapeError(f"it has no column {name!r}, only {list(columns)} beside the points")
    return [spelled[name.lower()] for name in as_list(wanted)]


def _point_rows(
    table: Table, x_name: str, x: int, y: int, others: Columns, options: Options
) -> Items:
    filled = {name: _columns.filled_down(column) for name, column in others.items()}
    if options.id_column is not None:
        id_names = _id_columns(others, options.id_column)
    else:
        id_names = [name] if (name := _columns.choose_id(filled)) else []
        if any(_columns.names_each_row(name, column) for name, column in others.items()):
            raise ForeignFileError(
                "each row has its own name, so it is a list of places, not an outline. "
                "Pass id_column=[] to join them into one"
            )
    groups: dict[tuple[str, ...], list[int]] = {}
    for row in range(len(table.lines)):
        groups.setdefault(tuple([filled[name][row] for name in id_names]), []).append(row)
    counters = [name for name in others if name not in id_names and _columns.counts_points(name)]
    geographic = _is_degrees(x_name) if options.geographic is None else options.geographic

    def shape(rows: list[int]) -> Found:
        for name in counters if options.id_column is None else []:
            rows = _in_order(rows, name, others[name])
        words = [table.columns[axis][row] for row in rows for axis in (x, y)]
        points = _points(words, [table.lines[row] for row in rows], table)
        metadata: Metadata = {}
        for name, column in others.items():
            values = {column[row].strip() for row in rows} - {""}
            if name and len(values) == 1:
                metadata[name] = values.pop()
        closed = decide_closed([points], options.closed)
        if geographic:
            return Found(project([points], closed), closed, None, metadata, "up", "m")
        return Found([points], closed, None, metadata, units=_columns.units_of(x_name))

    for id, rows in groups.items():
        yield attempt(".".join(id), shape, rows)


def _in_order(rows: list[int], name: str, column: list[str]) -> list[int]:
    """A table that was sorted by something else still says in which order its points run."""
    if not all(column[row].strip().isdecimal() for row in rows):
        return rows
    numbers = {int(column[row]): row for row in rows}
    if len(numbers) == len(rows):
        return [numbers[number] for number in sorted(numbers)]
    if 1 < len(numbers) < len(rows) - 1:
        raise ShapeError(
            f"the count in column {name!r} starts again, as if several shapes shared one name. "
            "Give each an id, or pass id_column="
        )
    return rows


def _shape_rows(table: Table, axes: dict[str, int], others: Columns, options: Options) -> Items:
    numbers = sorted(int(axis[1:]) for axis in axes if axis[0] == "x" and axis[1:])
    if len(numbers) < 3 or any(f"y{number}" not in axes for number in numbers):
        raise ForeignFileError("it has neither x and y columns, nor three or more pairs of them")
    order = [table.columns[axes[f"{axis}{number}"]] for number in numbers for axis in "xy"]
    if options.id_column is not None:
        id_names = _id_columns(others, options.id_column)
    else:
        id_names = [name for name, cells in others.items() if len(set(cells)) == len(cells)][:1]

    def shape(row: int) -> Found:
        words = [column[row] for column in order]
        while words and not (words[-1].strip() or words[-2].strip()):  # a shorter outline
            del words[-2:]
        points = _points(words, [table.lines[row]] * len(numbers), table)
        metadata = {name: cells[row].strip() for name, cells in others.items() if name}
        return Found([points], decide_closed([points], options.closed), None, metadata)

    for row in range(len(table.lines)):
        yield attempt(".".join(others[name][row].strip() for name in id_names), shape, row)


def _points(words: list[str], lines: list[int], table: Table) -> Points:
    values = parse_numbers(words, lambda at: f"line {lines[at // 2]}", table.delimiter == ";")
    return np.reshape(values, (-1, 2))
