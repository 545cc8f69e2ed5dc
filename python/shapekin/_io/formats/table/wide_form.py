"""Tables with one shape to a row, in the columns x1, y1, x2, y2 and so on."""

from shapekin._io.formats.table.axes import parse_points
from shapekin._io.formats.table.cells import Cells
from shapekin._io.formats.table.columns import Columns, named_columns
from shapekin._io.support.items import ForeignFileError, Items, ShapeItem, parse_item
from shapekin._io.support.numbers import MISSING_NUMBERS
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.outlines import outline_item


def coordinate_columns(axes: dict[str, int]) -> list[int]:
    """The positions of the columns x1, y1, x2, y2 and so on, in that order."""
    numbers = sorted(int(axis[1:]) for axis in axes if axis[0] == "x" and axis[1:])
    if len(numbers) < 3 or any(f"y{number}" not in axes for number in numbers):
        raise ForeignFileError("it has neither x and y columns, nor three or more pairs of them")
    return [axes[f"{axis}{number}"] for number in numbers for axis in "xy"]


def wide_items(table: Cells, positions: list[int], others: Columns, options: ReadOptions) -> Items:
    if options.id_column is not None:
        id_names = named_columns(others, options.id_column)
    else:
        id_names = [name for name, cells in others.items() if len(set(cells)) == len(cells)][:1]

    def shape(row: int, cells: tuple[str, ...]) -> ShapeItem | str:
        words = list(cells)
        # An outline with fewer points than the table has room for leaves its last cells blank.
        while words and all(word.strip().lower() in MISSING_NUMBERS for word in words[-2:]):
            del words[-2:]
        points = parse_points(words, [table.lines[row]] * len(words), table.delimiter)
        metadata = {name: column[row].strip() for name, column in others.items() if name}
        return outline_item(points, options.closed, metadata)

    for row, cells in enumerate(zip(*(table.columns[at] for at in positions), strict=True)):
        id = ".".join(others[name][row].strip() for name in id_names)
        yield parse_item(id, shape, row, cells)
