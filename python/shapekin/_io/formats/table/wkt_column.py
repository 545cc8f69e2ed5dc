"""Tables with one shape to a row, as well-known text (WKT) in one column."""

import re

from shapekin._base.errors import ShapeError
from shapekin._io.formats.table.columns import Columns, named_columns
from shapekin._io.formats.table.names import names_shapes
from shapekin._io.support.delimited import DELIMITERS, first_rows, pad_rows, split_rows
from shapekin._io.support.items import Items
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.records import Records, parse_records
from shapekin._io.support.wkt import read_lines, wkt_items
from shapekin._io.support.wkt_syntax import CONTOURS_START, GEOMETRY_START

# The names that GDAL, GeoPandas and PostGIS give to the column of the main geometry.
GEOMETRY_NAME = re.compile(r"(?i)wkt|(the_)?geom(etry)?")


def read_table(text: str, options: ReadOptions) -> Items:
    delimiter = _delimiter(text)
    if delimiter is None:
        return _read_single_column(text, options)
    header, rows = _records(text, delimiter)
    columns = {name: [row[position] for row in rows] for position, name in enumerate(header)}
    candidates = [name for name, cells in columns.items() if any(map(CONTOURS_START.match, cells))]
    if not candidates:
        raise ShapeError("it holds WKT, but not in a column below its header")
    texts = columns.pop(next(filter(GEOMETRY_NAME.fullmatch, candidates), candidates[0]))

    id_names = _id_names(columns, options)
    numbers = range(len(rows))
    ids = [".".join(columns[name][row] for name in id_names) or None for row in numbers]
    metadata = [
        {name: cells[row] for name, cells in columns.items() if cells[row]} for row in numbers
    ]
    return wkt_items(texts, ids, metadata, options)


def _is_geometry(cell: str) -> bool:
    """Whether a cell is WKT that no wrong delimiter has cut in two or joined to another cell."""
    cell = cell.strip()
    return bool(GEOMETRY_START.match(cell)) and cell.upper().endswith((")", "EMPTY"))


def _delimiter(text: str) -> str | None:
    """The delimiter that sets the most geometries apart from other cells, if any does."""

    def count(delimiter: str) -> int:
        rows = first_rows(text, delimiter) if delimiter in text else []
        return sum(
            any(map(_is_geometry, row.cells))
            for row in rows
            if row.width > 1 and not (delimiter == ";" and row.cells[0].upper().startswith("SRID="))
        )

    counts = {delimiter: count(delimiter) for delimiter in DELIMITERS if delimiter != " "}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _read_single_column(text: str, options: ReadOptions) -> Items:
    """Geometries on lines of their own, perhaps below a header."""
    start = re.search(rf'(?im)^[ \t"]*{GEOMETRY_START.pattern}', text)
    if start is None:
        raise ShapeError("its WKT is not in cells of its own. Put each geometry in double quotes")
    return read_lines(text[start.start() :], options)


def _records(text: str, delimiter: str) -> Records:
    if not any(map(_is_geometry, next(split_rows(text, delimiter)).cells)):
        return parse_records(text, delimiter)
    rows = list(split_rows(text, delimiter))
    width = max(len(row.cells) for row in rows)
    pad_rows(rows, width, delimiter)
    header = [f"column {position + 1}" for position in range(width)]
    return Records(header, [[cell.strip() for cell in row.cells] for row in rows])


def _id_names(columns: Columns, options: ReadOptions) -> list[str]:
    if options.id_column is not None:
        return named_columns(columns, options.id_column)
    # An unnamed first column is the index of pandas or the row names of R.
    named = [name for name in columns if names_shapes(name)]
    named += ["column 1"] if "column 1" in columns else []
    return [name for name in named if len(set(columns[name])) == len(columns[name])][:1]
