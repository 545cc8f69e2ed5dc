"""What the columns of a table of points mean, by their names and by their values."""

import re
from collections.abc import Sequence
from itertools import pairwise

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.formats.table.cells import Cells
from shapekin._io.support.numbers import is_number

AXES = {"x": "x", "y": "y", "z": "z", "easting": "x", "northing": "y"}
DEGREES = {"lon": "x", "lng": "x", "long": "x", "longitude": "x", "lat": "y", "latitude": "y"}
AROUND_AXES = {"coord", "coords", "coordinate", "coordinates", "pos", "position", "point", "value"}
AROUND_AXES |= {"px", "pixel", "pixels", "deg", "degrees", *METRES_PER_UNIT}

POINT_WORDS = {"coord", "idx", "index", "landmark", "lm", "node", "order", "point", "pt", "row"}
POINT_WORDS |= {"seq", "sequence", "step", "unnamed", "vertex"}
SHAPE_WORDS = {"contour", "file", "filename", "id", "image", "ind", "individual", "key", "label"}
SHAPE_WORDS |= {"name", "object", "outline", "polygon", "roi", "sample", "shape", "specimen"}

# With fewer rows to each value than this, a column does not name shapes.
LEAST_POINTS = 2


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def axis_of(name: str) -> str | None:
    """ "x" for "X (mm)" or "longitude"; "x3" for "x_3", in a table with one shape to a row."""
    core = [word for word in words(name[:40]) if word not in AROUND_AXES]
    numbers = [word for word in core if word.isdecimal()]
    if len(core) - len(numbers) != 1 or len(numbers) > 1:
        return None
    letters = next(word for word in core if word not in numbers)
    axis = (AXES | DEGREES).get(letters.removesuffix("coord"))
    return axis and axis + "".join(str(int(number)) for number in numbers)


def is_header(cells: list[str]) -> bool:
    if not cells or sum(map(is_number, cells[:8])) > 1:
        return False
    axes = [axis_of(cell) for cell in cells]
    named = {axis[0] for axis in axes if axis}
    return named >= {"x", "y"} and all(len(cell) < 80 for cell in cells)


def units_of(name: str) -> str | None:
    return next((word for word in words(name) if word in METRES_PER_UNIT), None)


def filled_down(column: Sequence[str]) -> list[str]:
    """A spreadsheet often names a shape only on its first row."""
    names, last = [], ""
    for cell in column:
        last = cell.strip() or last
        names.append(last)
    return names


def runs(names: Sequence[object]) -> int:
    return 1 + sum(a != b for a, b in pairwise(names))


def counts_points(name: str) -> bool:
    named = set(words(name))
    return not named or (bool(named & POINT_WORDS) and not named & (SHAPE_WORDS - {"id"}))


def names_each_row(name: str, column: list[str]) -> bool:
    is_text = not counts_points(name) and not any(map(is_number, column))
    return is_text and len(set(column)) == len(column) > 1


def choose_id(columns: dict[str, list[str]]) -> str | None:
    """The column that says which shape a row belongs to, if there is one."""
    kinds = {name: len(set(values)) for name, values in columns.items()}
    rows = len(next(iter(columns.values()), []))
    candidates = [
        name for name in columns if not counts_points(name) and kinds[name] * LEAST_POINTS <= rows
    ]
    in_blocks = [name for name in candidates if runs(columns[name]) == kinds[name]]
    named = [name for name in candidates if SHAPE_WORDS & set(words(name))]
    choices = [name for name in named if kinds[name] > 1] or in_blocks or named
    best = max(choices, key=lambda name: (kinds[name], "id" in words(name)), default=None)
    ids = columns[best] if best else [""] * rows
    for name in candidates:
        splits = len(set(zip(ids, columns[name], strict=True))) > len(set(ids))
        repeats = runs(columns[name]) * 3 <= rows and not any("." in v for v in set(columns[name]))
        if splits and (repeats or name in named):
            both = f"{best!r} and {name!r} both divide" if best else f"{name!r} may divide"
            raise ShapeError(
                f"{both} the rows into shapes. Use ",
                Option("id_column", function="read"),
                " set to the column or columns that name a shape, or ",
                Option("id_column", []),
                " for one shape",
            )
    return best


def invent_header(table: Cells) -> list[str]:
    """Names for the columns of a table without any: x and y, an id, a count of the points."""
    header = [""] * len(table.columns)
    rest = [index for index, column in enumerate(table.columns) if any(column)]
    for index in list(rest):
        column = table.columns[index]
        if len(rest) > 2 and sum(map(is_number, column[:100])) * 2 < len(column[:100]):
            header[index] = "id" if "id" not in header else f"column {index + 1}"
            rest.remove(index)
    if len(rest) > 2 and "id" not in header:
        blocks = [index for index in (rest[0], rest[-1]) if _is_in_blocks(table.columns[index])]
        if len(blocks) == 1 or (blocks and len(set(table.columns[blocks[1]])) == 1):
            header[blocks[0]] = "id"
            rest.remove(blocks[0])
    if len(rest) == 3 and _is_count(table.columns[rest[0]]):
        header[rest.pop(0)] = "point"
    if len(rest) != 2:
        raise ShapeError(
            f"it has {len(table.columns)} columns and no header. Add a first line that names "
            "them: x, y and id, or x1, y1, x2, y2 and so on for one shape to a row"
        )
    header[rest[0]], header[rest[1]] = "x", "y"
    return header


def _is_in_blocks(column: Sequence[str]) -> bool:
    names = filled_down(column)
    return runs(names) == len(set(names)) <= len(names) / 3


def _is_count(column: Sequence[str]) -> bool:
    if not all(cell.strip().isdecimal() for cell in column):
        return False
    counts = [int(cell) for cell in column]
    return counts[0] <= 1 and all(b in (a + 1, counts[0]) for a, b in pairwise(counts))
