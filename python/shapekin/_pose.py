"""Units of length, and the bounds on how one shape may be laid on another."""

import math
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from shapekin._shape import Shape

METRES = {
    "nm": 1e-9,
    "um": 1e-6,
    "µm": 1e-6,
    "mm": 1e-3,
    "cm": 1e-2,
    "dm": 1e-1,
    "m": 1.0,
    "km": 1e3,
    "mil": 0.0254e-3,
    "pt": 0.0254 / 72,
    "in": 0.0254,
    "ft": 0.3048,
    "yd": 0.9144,
    "mi": 1609.344,
}

MIXED_UNITS = (
    "max_scale cannot compare a shape that has units with one that has none. "
    "Give both units=, or leave max_scale out"
)


# The packed points; 1 for y up, -1 for y down; metres in a unit. The last two are 0 if unknown.
Framed: TypeAlias = tuple[bytes, int, float]

_Y_SIGNS = {"up": 1, "down": -1, None: 0}


def framed(shape: "Shape") -> Framed:
    """A shape as the index takes it."""
    return shape._packed, _Y_SIGNS[shape._y_axis], METRES[shape._units] if shape._units else 0.0


class PoseLimits(NamedTuple):
    """Which poses of a first shape on a second count. Rust reads the fields by position."""

    mirror: bool = True
    max_rotation: float = math.inf  # degrees
    max_scale: float = math.inf
    flipped: bool = False  # the two y axes point opposite ways
    unit_ratio: float = 1.0  # the second shape's unit over the first's

    @classmethod
    def checked(
        cls, mirror: bool, max_rotation: float | None, max_scale: float | None
    ) -> "PoseLimits":
        """The limits for a user's options."""
        if max_rotation is not None and not max_rotation >= 0:
            raise ValueError(f"max_rotation is in degrees and at least 0, not {max_rotation!r}")
        if max_scale is not None and not max_scale >= 1:
            raise ValueError(f"max_scale is a ratio of at least 1, not {max_scale!r}")
        return cls(
            bool(mirror),
            math.inf if max_rotation is None else float(max_rotation),
            math.inf if max_scale is None else float(max_scale),
        )

    def between(self, a: "Shape", b: "Shape") -> "PoseLimits":
        """The same bounds, told how the axes and units of two shapes relate."""
        if self.max_scale < math.inf and (a.units is None) != (b.units is None):
            raise ValueError(MIXED_UNITS)
        flipped = bool(a.y_axis and b.y_axis and a.y_axis != b.y_axis)
        unit_ratio = METRES[b.units] / METRES[a.units] if a.units and b.units else 1.0
        return PoseLimits(self.mirror, self.max_rotation, self.max_scale, flipped, unit_ratio)
