"""CSV and other delimited text: one point to a row, or one shape to a row."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Metadata, Points
from shapekin._io.formats.table.cells import Cells, parse_table
from shapekin._io.formats.table.columns import (
    DEGREES,
    axis_of,
    choose_id,
    counts_points,
    filled_down,
    invent_header,
    is_header,
    names_each_row,
    units_of,
    words,
)
from shapekin._io.support.crs import DEGREES as LONGITUDE_LATITUDE
from shapekin._io.support.curves import decide_closed
from shapekin._io.support.items import ForeignFileError, Items, ShapeItem, parse_item
from shapekin._io.support.maps import lay_flat
from shapekin._io.support.numbers import parse_numbers
from shapekin._io.support.options import ReadOptions, as_list
from shapekin._io.support.text import read_text

Columns = dict[str, list[str]]


def read(path: Path, options: ReadOptions) -> Items:
    return read_table(read_text(path, options), options)


def read_table(text: str, options: ReadOptions) -> Items:
    table = parse_table(text, is_header)
    header = table.header or invent_header(table)
    axes: dict[str, int] = {}
    # Where a table has both, x and y are the outline and longitude only says where it was found.
    for index in sorted(range(len(header)), key=lambda index: _is_degrees(header[index])):
        if axis := axis_of(header[index]):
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
    return not DEGREES.keys().isdisjoint(words(name))


def _id_columns(columns: Columns, wanted: str | Sequence[str]) -> list[str]:
    spelled = {name.lower(): name for name in columns}
    for name in as_list(wanted):
        if name.lower() not in spelled:
            raise ShapeError(f"it has no column {name!r}, only {list(columns)} beside the points")
    return [spelled[name.lower()] for name in as_list(wanted)]


def _point_rows(
    table: Cells, x_name: str, x: int, y: int, others: Columns, options: ReadOptions
) -> Items:
    filled = {name: filled_down(column) for name, column in others.items()}
    if options.id_column is not None:
        id_names = _id_columns(others, options.id_column)
    else:
        id_names = [name] if (name := choose_id(filled)) else []
        if any(names_each_row(name, column) for name, column in others.items()):
            raise ForeignFileError(
                "each row has its own name, so it is a list of places, not an outline. Pass ",
                Option("id_column", []),
                " to join them into one",
            )
    groups: dict[tuple[str, ...], list[int]] = {}
    for row in range(len(table.lines)):
        groups.setdefault(tuple([filled[name][row] for name in id_names]), []).append(row)
    counters = [name for name in others if name not in id_names and counts_points(name)]
    geographic = _is_degrees(x_name) if options.geographic is None else options.geographic

    def shape(rows: list[int]) -> ShapeItem:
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
        return ShapeItem([points], closed, None, metadata, units=units_of(x_name))

    items = (parse_item(".".join(id), shape, rows) for id, rows in groups.items())
    return lay_flat(items, LONGITUDE_LATITUDE) if geographic else items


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
            "Give each an id, or pass ",
            Option("id_column"),
        )
    return rows


def _shape_rows(table: Cells, axes: dict[str, int], others: Columns, options: ReadOptions) -> Items:
    numbers = sorted(int(axis[1:]) for axis in axes if axis[0] == "x" and axis[1:])
    if len(numbers) < 3 or any(f"y{number}" not in axes for number in numbers):
        raise ForeignFileError("it has neither x and y columns, nor three or more pairs of them")
    order = [table.columns[axes[f"{axis}{number}"]] for number in numbers for axis in "xy"]
    if options.id_column is not None:
        id_names = _id_columns(others, options.id_column)
    else:
        id_names = [name for name, cells in others.items() if len(set(cells)) == len(cells)][:1]

    def shape(row: int) -> ShapeItem:
        words = [column[row] for column in order]
        while words and not (words[-1].strip() or words[-2].strip()):  # a shorter outline
            del words[-2:]
        points = _points(words, [table.lines[row]] * len(numbers), table)
        metadata = {name: cells[row].strip() for name, cells in others.items() if name}
        return ShapeItem([points], decide_closed([points], options.closed), None, metadata)

    for row in range(len(table.lines)):
        yield parse_item(".".join(others[name][row].strip() for name in id_names), shape, row)


def _points(words: list[str], lines: list[int], table: Cells) -> Points:
    values = parse_numbers(words, lambda at: f"line {lines[at // 2]}", table.delimiter == ";")
    return np.reshape(values, (-1, 2))
