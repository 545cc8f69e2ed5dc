"""CSV and other delimited text: choosing how a table holds its shapes."""

import re
from collections.abc import Iterable
from pathlib import Path

from shapekin._io.formats.table import layout, napari, read_back
from shapekin._io.formats.table.axes import find_axes, in_named_units
from shapekin._io.formats.table.cells import parse_table
from shapekin._io.formats.table.columns import invent_header
from shapekin._io.formats.table.long_form import LongTable
from shapekin._io.formats.table.wide_form import coordinate_columns, wide_items
from shapekin._io.support.delimited import DELIMITERS, delimiter_of_header
from shapekin._io.support.items import ForeignFileError, Items
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import (
    check_mark_count,
    check_point_count,
    checked_size,
    file_blocks,
    read_text,
    running_counts,
    text_blocks,
)
from shapekin._io.support.wkt_syntax import CONTOURS_START
from shapekin._shape.shape import MAX_VERTICES

# The kind of a table is judged from this many characters at its start. With fewer, a wide header
# hides the first row; more slow the reading of every table.
START_LENGTH = 1 << 15
# WKT of more than a point, at the start of a line or a cell.
WKT_CELL = re.compile(rf'(?im)(^|[,;\t|])[ "]*{CONTOURS_START.pattern}')
# XML, and StereoMorph's files, which look like it.
MARKUP = re.compile(r"\s*<[A-Za-z?!][^<>]*>\s*<")
# A row is taken to hold a whole shape if the header names a third point, or if the row has this
# many of one delimiter. A lower number would count the metadata of a long table as points.
THIRD_POINT = re.compile(r"(?i)\b([xy][_. ]?0*3|3[_. ]?[xy])\b")
WIDE_ROW_DELIMITERS = 200


def read(path: Path, options: ReadOptions) -> Items:
    if checked_size(path) > MAX_VERTICES:
        with path.open("rb") as file:
            start = file.read(START_LENGTH).decode(errors="replace")
        _check_shapes_in_rows(start, file_blocks(path))
    return _items(read_text(path, options), options)


def read_table(text: str, options: ReadOptions) -> Items:
    """The items of a table that `read_text` has loaded."""
    if len(text) > MAX_VERTICES:
        _check_shapes_in_rows(text[:START_LENGTH], text_blocks(text))
    return _items(text, options)


def _check_shapes_in_rows(start: str, blocks: Iterable[bytes]) -> None:
    """Refuse too many points where a row holds many, so that counting the lines would not."""
    # A table that `write` made has one point to a row, however much metadata stands beside it.
    if delimiter_of_header(start, layout.TELLING_COLUMNS):
        return
    if _has_wkt(start):
        check_mark_count(blocks, ",")
        return
    if delimiter_of_header(start, ("x", "y")):
        return
    lines = start.splitlines()
    widest = {mark: max(line.count(mark) for line in lines) for mark in DELIMITERS}
    # Three points are six cells.
    least = 5 if THIRD_POINT.search(lines[0]) else WIDE_ROW_DELIMITERS
    if delimiter := next((mark for mark in DELIMITERS if widest[mark] >= least), None):
        # Each cell ends at a delimiter or at the end of its line.
        for delimiters, *line_ends in running_counts(blocks, f"{delimiter}\n\r"):
            check_point_count((delimiters + max(line_ends)) // 2)


def _has_wkt(start: str) -> bool:
    return "(" in start and WKT_CELL.search(start) is not None


def _items(text: str, options: ReadOptions) -> Items:
    start = text[:START_LENGTH]
    if MARKUP.match(start):
        raise ForeignFileError(
            "it is XML or a StereoMorph file, and not a table. Save its curves as TPS or CSV"
        )
    if delimiter := delimiter_of_header(start, layout.TELLING_COLUMNS):
        return read_back.read_table(text, delimiter, options)
    if delimiter := delimiter_of_header(start, napari.TELLING_COLUMNS):
        return napari.read_table(text, delimiter)
    if _has_wkt(start):
        # Only this kind of table needs Shapely, which takes a while to import.
        from shapekin._io.formats.table import wkt_column

        return wkt_column.read_table(text, options)
    return _coordinate_items(text, options)


def _coordinate_items(text: str, options: ReadOptions) -> Items:
    table = parse_table(text)
    header = table.header or invent_header(table)
    axes = find_axes(header, table)
    taken = set(axes.values())
    others = {name: table.columns[at] for at, name in enumerate(header) if at not in taken}
    if "x" in axes and "y" in axes:
        x, y = axes["x"], axes["y"]
        items = LongTable(table, table.columns[x], table.columns[y], others, options).items()
    else:
        positions = coordinate_columns(axes)
        x, y = positions[:2]
        items = wide_items(table, positions, others, options)
    return in_named_units(items, header[x], header[y], options)
