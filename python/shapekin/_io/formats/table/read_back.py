"""Reading a table that `write` made, which a spreadsheet may since have sorted or saved again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Floats
from shapekin._io.formats.table.layout import (
    OWN_COLUMNS,
    POINT_COLUMNS,
    TYPES_COLUMN,
    cell_value,
    field_name,
)
from shapekin._io.support.curves import decide_closed
from shapekin._io.support.delimited import Row, pad_rows, split_rows
from shapekin._io.support.documents import as_object, parse_json
from shapekin._io.support.items import Items, ShapeItem, parse_item
from shapekin._io.support.numbers import parse_numbers
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.written import apply_frame_note

NUMERIC_COLUMNS = POINT_COLUMNS[1:]


@dataclass
class ShapeRows:
    """What has been read of one shape."""

    first: dict[str, str]  # the cells of its first row, by column
    numbers: list[Floats] = field(default_factory=list)  # rows of contour, point, x and y
    error: ShapeError | None = None


def read_table(text: str, delimiter: str, options: ReadOptions) -> Items:
    rows = split_rows(text, delimiter)
    # The rows above the header are titles.
    names_by_row = (list(map(_column_name, row.cells)) for row in rows)
    header = next((names for names in names_by_row if set(POINT_COLUMNS) <= set(names)), None)
    if header is None:
        raise ShapeError(f"its header does not name the columns {', '.join(POINT_COLUMNS)}")
    numbers_of = itemgetter(*map(header.index, NUMERIC_COLUMNS))
    # The same text in the key's cell may be plain or JSON, so the types are part of the identity.
    names = [name for name in ("key", TYPES_COLUMN) if name in header]
    identity_of = itemgetter(*map(header.index, names))

    shapes: dict[object, ShapeRows] = {}
    for identity, group in groupby(
        _padded(rows, header, delimiter), lambda r: identity_of(r.cells)
    ):
        run = list(group)
        if identity not in shapes:
            shapes[identity] = ShapeRows(dict(zip(header, run[0].cells, strict=True)))
        words = [word for row in run for word in numbers_of(row.cells)]
        try:
            shapes[identity].numbers.append(_numbers(words, run))
        except ShapeError as error:
            shapes[identity].error = error
    for shape in shapes.values():
        yield parse_item(shape.first["key"], _item, shape, options)


def _column_name(cell: str) -> str:
    name = cell.strip()
    return name.lower() if name.lower() in OWN_COLUMNS else name


def _padded(rows: Iterator[Row], header: list[str], delimiter: str) -> Iterator[Row]:
    """The rows of points. A row of one cell is a note, and joined files repeat their header."""
    width = len(header)
    for row in rows:
        if len(row.cells) > 1 and row.cells != header:
            if len(row.cells) != width:
                pad_rows([row], width, delimiter)
            yield row


def _numbers(words: list[str], rows: list[Row]) -> Floats:
    width = len(NUMERIC_COLUMNS)
    values = parse_numbers(words, lambda at: f"line {rows[at // width].line}", True)
    return values.reshape(-1, width)


def _item(shape: ShapeRows, options: ReadOptions) -> ShapeItem:
    if shape.error is not None:
        raise shape.error
    numbers = np.concatenate(shape.numbers)
    numbers = numbers[np.lexsort((numbers[:, 1], numbers[:, 0]))]
    changes = np.diff(numbers[:, :2], axis=0) != 0
    if not changes.any(axis=1).all():
        raise ShapeError("two of its rows have the same contour and point. Give each shape a key")
    contours = np.split(numbers[:, 2:], np.flatnonzero(changes[:, 0]) + 1)

    cells = shape.first
    what = f"its {TYPES_COLUMN}"
    types = as_object(parse_json(cells.get(TYPES_COLUMN) or "{}", what), what)
    metadata = {
        field_name(name): cell_value(text, types.get(name))
        for name, text in cells.items()
        if name and name not in OWN_COLUMNS and (text or name in types)
    }
    stated = {"true": True, "false": False}.get(cells.get("closed", "").strip().lower())
    closed = decide_closed(contours, options.closed) if stated is None else stated
    key = str(cell_value(cells["key"], types.get("key")))
    item = ShapeItem(contours, closed, key, metadata, id_is_key=True)
    apply_frame_note(item, {name: text.strip() for name, text in cells.items()})
    return item
