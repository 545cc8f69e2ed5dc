"""What the writers store beside a shape's points, and reading it back."""

from collections.abc import Mapping
from typing import Any

from shapekin._base.errors import ShapeError
from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.support.items import ShapeItem
from shapekin._shape.shape import Shape

# The name under which a file holds what only shapekin reads.
NOTE_NAME = "shapekin"


def frame_note(shape: Shape) -> dict[str, Any]:
    """What a shape's coordinates mean, as far as that is known."""
    note = {"y_axis": shape.y_axis, "units": shape.units, "georeference": shape._georeference}
    return {name: value for name, value in note.items() if value is not None}


def apply_frame_note(item: ShapeItem, note: Mapping[str, Any]) -> None:
    """Give an item what `frame_note` wrote, which may have been edited since."""
    item.y_axis = note.get("y_axis") or None
    item.units = note.get("units") or None
    item.georeference = note.get("georeference") or None
    check_frame(item.y_axis, item.units, item.georeference)


def check_frame(y_axis: object, units: object, georeference: object) -> None:
    """Refuse what a file says of its coordinates, if `write` could not have said it."""
    if y_axis not in ("up", "down", None):
        raise ShapeError(f"its y_axis is {str(y_axis)[:40]!r}, and not 'up' or 'down'")
    if units not in (*METRES_PER_UNIT, None):
        raise ShapeError(f"its units are {str(units)[:40]!r}, and not a unit such as 'mm'")
    if georeference is not None and not (
        isinstance(georeference, str) and georeference.isprintable()
    ):
        raise ShapeError("its georeference is not a line of text")
