"""What the columns of a table mean, judged by their values as well as their names."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._io.formats.table.cells import Cells
from shapekin._io.formats.table.names import counts_points, names_shapes, words
from shapekin._io.support.delimited import SAMPLED_ROWS
from shapekin._io.support.numbers import is_number
from shapekin._io.support.options import as_list

Columns: TypeAlias = Mapping[str, Sequence[str]]

# A column with fewer rows to each value than this does not name shapes, since a line needs two.
LEAST_POINTS = 2
# The rows to each run of one value, from which a column may name outlines whatever it is called.
# With fewer, a column of measurements that happen to repeat would be taken for ids.
LEAST_RUN = 3


def named_columns(columns: Columns, wanted: str | Sequence[str]) -> list[str]:
    """The columns that the option `id_column` names, in any case."""
    spelled = {name.lower(): name for name in columns}
    for name in as_list(wanted):
        if name.lower() not in spelled:
            raise ShapeError(f"it has no column {name!r}, only {list(columns)} beside the points")
    return [spelled[name.lower()] for name in as_list(wanted)]


def filled_down(column: Sequence[str]) -> list[str]:
    """A spreadsheet often names a shape only on its first row."""
    names = []
    last = ""
    for cell in column:
        last = cell.strip() or last
        names.append(last)
    return names


def names_each_row(name: str, column: Sequence[str]) -> bool:
    is_text = not counts_points(name) and not any(map(is_number, column))
    return is_text and len(set(column)) == len(column) > 1


def choose_id(columns: Columns) -> str | None:
    """The column that says which shape a row belongs to, if there is one."""
    distinct = {name: len(set(values)) for name, values in columns.items()}
    rows = len(next(iter(columns.values()), []))
    candidates = [
        name
        for name in columns
        if not counts_points(name) and distinct[name] * LEAST_POINTS <= rows
    ]
    runs = {name: _count_runs(columns[name]) for name in candidates}
    in_blocks = [name for name in candidates if runs[name] == distinct[name]]
    named = [name for name in candidates if names_shapes(name)]
    choices = [name for name in named if distinct[name] > 1] or in_blocks or named
    best = max(choices, key=lambda name: (distinct[name], "id" in words(name)), default=None)

    ids = [""] * rows if best is None else columns[best]
    id_count = len(set(ids))
    for name in candidates:
        has_fractions = any("." in value for value in set(columns[name]))
        could_name = names_shapes(name) or (runs[name] * LEAST_RUN <= rows and not has_fractions)
        if (
            name != best
            and could_name
            and len(set(zip(ids, columns[name], strict=True))) > id_count
        ):
            subject = f"{best!r} and {name!r} both divide" if best else f"{name!r} may divide"
            raise ShapeError(
                f"{subject} the rows into shapes. Use ",
                Option("id_column", function="read"),
                " set to the column or columns that name a shape, or ",
                Option("id_column", []),
                " for one shape",
            )
    return best


def invent_header(table: Cells) -> list[str]:
    """Names for the columns of a table without any: x and y, an id, a count of the points."""
    header = [""] * len(table.columns)
    filled = [position for position, column in enumerate(table.columns) if any(column)]
    texts = [position for position in filled if _is_mostly_text(table.columns[position])]
    for position in texts[: max(0, len(filled) - 2)]:
        header[position] = "id" if position == texts[0] else f"column {position + 1}"
    unnamed = [position for position in filled if not header[position]]

    if len(unnamed) > 2 and "id" not in header:
        first, last = table.columns[unnamed[0]], table.columns[unnamed[-1]]
        # If both ends could be ids, the last must be a constant, such as a z of 0.
        if _is_in_blocks(first) and (not _is_in_blocks(last) or len(set(last)) == 1):
            header[unnamed.pop(0)] = "id"
        elif _is_in_blocks(last) and not _is_in_blocks(first):
            header[unnamed.pop()] = "id"
    if len(unnamed) == 3 and _is_count(table.columns[unnamed[0]]):
        header[unnamed.pop(0)] = "point"
    if len(unnamed) != 2:
        raise ShapeError(
            f"it has {len(table.columns)} columns and no header. Add a first line that names "
            "them: x, y and id, or x1, y1, x2, y2 and so on for one shape to a row"
        )
    header[unnamed[0]] = "x"
    header[unnamed[1]] = "y"
    return header


def whole_numbers(cells: Sequence[str]) -> list[int] | None:
    """The cells as counts, if they all are."""
    # Python refuses to convert thousands of digits, and no count has more than a few.
    if all(cell.strip().isdecimal() and len(cell) < 20 for cell in cells):
        return [int(cell.strip()) for cell in cells]
    return None


def _count_runs(names: Sequence[str]) -> int:
    return 1 + sum(a != b for a, b in pairwise(names))


def _is_mostly_text(column: Sequence[str]) -> bool:
    sample = column[:SAMPLED_ROWS]
    return 2 * sum(map(is_number, sample)) < len(sample)


def _is_in_blocks(column: Sequence[str]) -> bool:
    names = filled_down(column)
    return _count_runs(names) == len(set(names)) <= len(names) / LEAST_RUN


def _is_count(column: Sequence[str]) -> bool:
    counts = whole_numbers(column)
    if counts is None or counts[0] > 1:
        return False
    return all(count in (before + 1, counts[0]) for before, count in pairwise(counts))
