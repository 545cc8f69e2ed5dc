"""What `write` stores beside a shape's points, so that `read` can give the same shape back.

A drawing has one y axis and one unit, and would merge shapes that overlap. So each shape that is
written has a record, and is read back as it was, without being assembled.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points, YAxis
from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.drawing.limits import MAX_ELEMENTS
from shapekin._io.support.items import ShapeItem
from shapekin._io.support.written import check_frame
from shapekin._shape.shape import MAX_VERTICES, Shape


@dataclass(frozen=True)
class Record:
    key: str | None
    metadata: Metadata
    y_axis: YAxis | None
    units: str | None
    georeference: str | None

    @classmethod
    def of(cls, shape: Shape) -> "Record":
        metadata = coerced_json(shape.metadata)
        return cls(shape.key, metadata, shape.y_axis, shape.units, shape._georeference)

    @classmethod
    def parse(cls, text: str) -> "Record | None":
        """The record that `text` holds, or None if an edit has damaged it."""
        try:
            record = cls(**json.loads(text))
            check_frame(record.y_axis, record.units, record.georeference)
        except (RecursionError, TypeError, ValueError):
            return None
        is_sound = isinstance(record.key, str | None) and isinstance(record.metadata, dict)
        return record if is_sound else None

    def text(self) -> str:
        """JSON in ASCII, with every control character escaped."""
        return json.dumps(asdict(self), separators=(",", ":"))

    def scales(self, y_axis: YAxis, units: str | None) -> tuple[float, float]:
        """The factors for x and y that take the shape into a drawing with this axis and unit."""
        scale = METRES_PER_UNIT[self.units] / METRES_PER_UNIT[units] if self.units and units else 1
        return scale, (scale if self.y_axis in (None, y_axis) else -scale)

    def item(self, contours: Sequence[Points], closed: bool) -> ShapeItem:
        return ShapeItem(
            contours,
            closed,
            self.key,
            self.metadata,
            self.y_axis,
            self.units,
            self.georeference,
            id_is_key=self.key is not None,
        )


def drawing_units(shapes: Sequence[Shape], allowed: Sequence[str]) -> str | None:
    """The first unit that a shape states, or millimetres if the format has no such unit."""
    units = next((shape.units for shape in shapes if shape.units), None)
    return units if units is None or units in allowed else "mm"


def check_readable(shapes: Sequence[Shape], elements: int) -> None:
    """Refuse to write a drawing that is past the limits of `read`."""
    points = sum(len(contour) for shape in shapes for contour in shape.contours)
    if elements > MAX_ELEMENTS or points > MAX_VERTICES:
        raise ShapeError(
            f"the shapes make {elements:,} elements with {points:,} points, and the limits of a "
            f"drawing are {MAX_ELEMENTS:,} and {MAX_VERTICES:,}. Write fewer to each file"
        )
