"""Bounds on the pose, which is how one shape is mirrored, turned and scaled to lie on another."""

import math
from typing import NamedTuple, TypeAlias

from shapekin._base.errors import InputError, option_error
from shapekin._base.messages import NoValue, Option
from shapekin._base.units import METRES_PER_UNIT
from shapekin._shape.shape import Shape

# A shape with its frame, as Rust takes it: the packed points; 1 for y up or -1 for y down; and the
# metres in one unit. Each of the last two is 0 if it is unknown.
Framed: TypeAlias = tuple[bytes, int, float]

_Y_SIGNS = {"up": 1, "down": -1, None: 0}


def framed(shape: Shape) -> Framed:
    metres = METRES_PER_UNIT[shape._units] if shape._units else 0.0
    return shape._packed, _Y_SIGNS[shape._y_axis], metres


def mixed_units_error(unitless: Shape) -> InputError:
    max_scale = Option("max_scale", NoValue.NAME)
    return InputError(
        max_scale,
        f" cannot compare a shape that has units with {unitless!r}, which has none. Give both ",
        Option("units"),
        ", or leave ",
        max_scale,
        " out",
    )


class PoseLimits(NamedTuple):
    """Which poses of a first shape on a second are allowed. Rust reads the fields by position."""

    mirror: bool = True
    max_rotation: float = math.inf  # in degrees
    max_scale: float = math.inf
    flipped: bool = False  # whether the two y axes point opposite ways
    unit_ratio: float = 1.0  # the second shape's unit over the first's

    @classmethod
    def checked(
        cls, mirror: bool, max_rotation: float | None, max_scale: float | None
    ) -> "PoseLimits":
        """The limits that a user's options ask for."""
        if max_rotation is not None and not max_rotation >= 0:
            raise option_error(
                "max_rotation", f"is in degrees and at least 0, not {max_rotation!r}"
            )
        if max_scale is not None and not max_scale >= 1:
            raise option_error("max_scale", f"is a ratio of at least 1, not {max_scale!r}")
        return cls(
            bool(mirror),
            math.inf if max_rotation is None else float(max_rotation),
            math.inf if max_scale is None else float(max_scale),
        )

    def between(self, a: Shape, b: Shape) -> "PoseLimits":
        """The same bounds, together with how the axes and the units of these two shapes relate."""
        if self.max_scale < math.inf and (a.units is None) != (b.units is None):
            raise mixed_units_error(b if a.units else a)
        flipped = bool(a.y_axis and b.y_axis and a.y_axis != b.y_axis)
        unit_ratio = 1.0
        if a.units and b.units:
            unit_ratio = METRES_PER_UNIT[b.units] / METRES_PER_UNIT[a.units]
        return PoseLimits(self.mirror, self.max_rotation, self.max_scale, flipped, unit_ratio)
