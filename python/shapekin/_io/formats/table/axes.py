"""The columns of a table that hold coordinates, and what those coordinates mean."""

from collections.abc import Iterable, Sequence

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._io.formats.table.cells import Cells
from shapekin._io.formats.table.names import axis_of, is_in_degrees, units_of
from shapekin._io.support.items import Item, Items, ShapeItem
from shapekin._io.support.numbers import parse_numbers
from shapekin._io.support.options import ReadOptions


def find_axes(header: list[str], table: Cells) -> dict[str, int]:
    """The position of the column of each axis, such as "x", or "y3" in a wide table."""
    axes: dict[str, int] = {}
    named = [(axis, position) for position, name in enumerate(header) if (axis := axis_of(name))]
    for axis, position in named:
        if axis not in axes:
            axes[axis] = position
            continue
        # Where a table has both, x is the outline and longitude only says where it was found.
        name, rival = header[position], header[axes[axis]]
        if not is_in_degrees(name):
            if not is_in_degrees(rival):
                raise ShapeError(f"both {rival!r} and {name!r} are {axis}")
            axes[axis] = position
    # The same holds for a table with one shape to a row.
    if "x1" in axes and "x2" in axes and "x" in axes and is_in_degrees(header[axes["x"]]):
        del axes["x"]
        axes.pop("y", None)
    heights = (table.columns[position] for axis, position in axes.items() if axis[0] == "z")
    if any(len(set(column)) > 1 for column in heights):
        raise ShapeError("its points are three-dimensional. Remove the z column")
    return axes


def parse_points(words: Sequence[str], lines: Sequence[int], delimiter: str) -> Points:
    """Points from the cells x, y, x, y and so on. `lines` has the line number of each point."""
    values = parse_numbers(words, lambda at: f"line {lines[at // 2]}", delimiter == ";")
    return np.reshape(values, (-1, 2))


def in_named_units(items: Iterable[Item], x_name: str, y_name: str, options: ReadOptions) -> Items:
    """The items with the units that their axes name. Degrees are projected to metres."""
    if is_in_degrees(x_name) if options.geographic is None else options.geographic:
        from shapekin._io.support.crs import DEGREES
        from shapekin._io.support.maps import lay_flat

        yield from lay_flat(items, DEGREES)
        return
    x_units, y_units = units_of(x_name), units_of(y_name)
    if x_units and y_units and x_units != y_units:
        raise ShapeError(f"{x_name!r} and {y_name!r} have different units. Convert one of them")
    for item in items:
        if isinstance(item, ShapeItem):
            item.units = x_units or y_units
        yield item
