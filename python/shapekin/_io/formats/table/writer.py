"""Writing shapes as a CSV file."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from shapekin._base.batches import sized_batches
from shapekin._base.types import Metadata, Points
from shapekin._io.formats.table.layout import (
    MAP_COLUMNS,
    POINT_COLUMNS,
    SHAPE_COLUMNS,
    TYPES_COLUMN,
    as_cell,
    column_name,
)
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.georeference import georeference_of, on_earth
from shapekin._io.support.seam import WRITTEN_DECIMALS
from shapekin._render.table import with_formula_guard
from shapekin._shape.shape import Shape


def write(path: Path, shapes: Sequence[Shape]) -> None:
    """Write a row for each point, with the key and the metadata of its shape."""
    metadata = [coerced_json(shape.metadata) for shape in shapes]
    fields = dict.fromkeys(field for values in metadata for field in values)
    columns = {field: column_name(field) for field in fields}
    has_map = any(shape._georeference is not None for shape in shapes)
    map_columns = MAP_COLUMNS if has_map else ()
    header = [*POINT_COLUMNS, *SHAPE_COLUMNS, *map_columns, *columns.values(), TYPES_COLUMN]

    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    texts = [[shape.key for shape in shapes], metadata]
    encoding = "utf-8" if json.dumps(texts, ensure_ascii=False).isascii() else "utf-8-sig"
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(_joined(header) + "\r\n")
        for shape, values, degrees in zip(shapes, metadata, _degrees(shapes), strict=True):
            file.writelines(_rows(shape, values, columns, degrees if has_map else None))


def _degrees(shapes: Sequence[Shape]) -> Iterator[list[Points]]:
    """Each shape's contours in longitude and latitude. The list is empty if it has no place."""
    for batch in sized_batches(shapes, lambda shape: len(shape._packed)):
        groups = [() if shape._georeference is None else shape.contours for shape in batch]
        places = [
            georeference_of(shape)
            for shape, group in zip(batch, groups, strict=True)
            for _ in group
        ]
        degrees = iter(on_earth([points for group in groups for points in group], places))
        for group in groups:
            yield [next(degrees) for _ in group]


def _rows(
    shape: Shape, metadata: Metadata, columns: dict[str, str], degrees: list[Points] | None
) -> Iterator[str]:
    """The lines of a shape. `degrees` is None if the table has no columns for maps."""
    cells = {columns[field]: as_cell(value) for field, value in metadata.items()}
    cells["key"] = as_cell(coerced_json(shape.key))
    types = {name: cell.type for name, cell in cells.items() if cell.type}
    last_cells = [cells[name].text if name in cells else "" for name in columns.values()]
    last_cells.append(json.dumps(types, ensure_ascii=False, separators=(",", ":")) if types else "")
    if degrees is not None:
        last_cells.insert(0, with_formula_guard(shape._georeference or ""))

    # Only the numbers differ from row to row, so the text around them is quoted once.
    start = _joined([cells["key"].text, ""])
    middle = _joined(["", str(shape.closed).lower(), shape.y_axis or "", shape.units or ""])
    end = _joined(["", *last_cells]) + "\r\n"
    for number, points in enumerate(shape.contours, 1):
        if degrees:
            places = _place_cells(degrees[number - 1])
        else:
            places = ["" if degrees is None else ",,"] * len(points)
        rows = enumerate(zip(points.tolist(), places, strict=True), 1)
        yield from (
            f"{start}{number},{count},{x!r},{y!r}{middle}{place}{end}"
            for count, ((x, y), place) in rows
        )


def _place_cells(degrees: Points) -> list[str]:
    """Two more cells for each point. They are empty if it lies off its map."""
    pairs = degrees.round(WRITTEN_DECIMALS).tolist()
    return [f",{x!r},{y!r}" if math.isfinite(x + y) else ",," for x, y in pairs]


def _joined(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
