"""What was found in a drawing, and the items that a reader makes of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shapekin._base.messages import Message, Option
from shapekin._base.types import Points
from shapekin._io.support.drawing.strokes import Origin, Stroke
from shapekin._io.support.items import OtherItem, ShapeItem

HOW_TO_KEEP_LINES = Message(" (", Option("one_shape", True, function="read"), " keeps them)")


class Found(NamedTuple):
    """A part, a filled region or an open curve."""

    contours: Sequence[Points]
    closed: bool
    origin: Origin

    def item(self) -> ShapeItem:
        return ShapeItem(self.contours, self.closed, self.origin.id, dict(self.origin.metadata))


@dataclass
class Contents:
    """A drawing in two forms: as separate shapes, and as all of its strokes."""

    shapes: list[Found] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    # How many things were left out of both forms, for each reason.
    left_out: Counter[str] = field(default_factory=Counter)
    # How many strokes are in no shape, for each reason.
    unused_strokes: Counter[str] = field(default_factory=Counter)
    # Choices between readings of the separate shapes, each with the option that changes it.
    remarks: list[str] = field(default_factory=list)
    # The open strokes that run straight across a part, and all the others.
    bend_lines: int = 0
    open_strokes: int = 0
    has_crossing_loops: bool = False

    def as_separate_shapes(self) -> list[ShapeItem | OtherItem]:
        if self.strokes and not self.shapes:
            return self.as_line_drawing()
        shapes = [found.item() for found in sorted(self.shapes, key=lambda one: one.origin.order)]
        remarks = [OtherItem(None, remark) for remark in dict.fromkeys(self.remarks)]
        return [*shapes, *remarks, *_counted(self.unused_strokes + self.left_out)]

    def as_line_drawing(self) -> list[ShapeItem | OtherItem]:
        """One open shape of all the strokes."""
        strokes = sorted(self.strokes, key=lambda stroke: stroke.origin.order)
        whole = Found([stroke.path for stroke in strokes], False, strokes[0].origin)
        return [whole.item(), *_counted(self.left_out)]


def _counted(reasons: Counter[str]) -> list[OtherItem]:
    return [
        OtherItem(None, Message(reason, f": {count}")) for reason, count in reasons.items() if count
    ]
