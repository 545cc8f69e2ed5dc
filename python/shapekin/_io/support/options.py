"""The options of `read`, checked once."""

import codecs
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields

from shapekin._base.errors import InputError, check_choice, option_error
from shapekin._base.messages import Option
from shapekin._base.types import YAxis
from shapekin._base.units import METRES_PER_UNIT
from shapekin._tracing.options import Background, TracingOptions


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read`. Each format uses those that concern it."""

    closed: bool | None = None
    units: str | None = None
    y_axis: YAxis | None = None
    labels: bool | None = None
    background: Background | None = None
    min_area: float | None = None
    encoding: str = "utf-8-sig"
    id_column: str | Sequence[str] | None = None
    size: tuple[float, float] | None = None
    geographic: bool | None = None
    layers: str | Collection[str] | None = None
    max_gap: float | None = None
    sheet: bool | None = None
    threshold: float | None = None
    largest: bool = False
    fill_holes: bool = False
    one_shape: bool = False

    def __post_init__(self) -> None:
        for name in ("closed", "labels", "geographic", "sheet"):
            check_choice(name, getattr(self, name), None, True, False)
        check_choice("units", self.units, None, *METRES_PER_UNIT)
        check_choice("y_axis", self.y_axis, None, "up", "down")
        check_choice("one_shape", self.one_shape, True, False)
        self.tracing()  # Making the options of tracing checks them.
        if self.threshold is not None:
            if self.labels:
                raise InputError(
                    "a label image has no shades to divide. Pass ",
                    Option("threshold"),
                    " or ",
                    Option("labels", True),
                    ", but not both",
                )
            # A threshold often comes from NumPy, whose numbers JSON cannot hold.
            object.__setattr__(self, "threshold", float(self.threshold))
        if self.max_gap is not None and not self.max_gap >= 0:
            raise option_error("max_gap", f"must be 0 or more, not {self.max_gap!r}")
        if self.size is not None and not (len(self.size) == 2 and min(self.size) > 0):
            raise option_error("size", f"is a picture's (width, height), not {self.size!r}")
        codecs.lookup(self.encoding)

    def given(self) -> dict[str, object]:
        """The options that differ from their defaults."""
        values = ((option, getattr(self, option.name)) for option in fields(self))
        return {option.name: value for option, value in values if value != option.default}

    def tracing(self) -> TracingOptions:
        """The options that concern the tracing of pictures."""
        return TracingOptions(
            self.background, self.min_area, self.threshold, self.largest, self.fill_holes
        )

    def wants_layer(self, name: str) -> bool:
        """Whether `layers` allows a layer of this name, in any case."""
        return self.layers is None or name.lower() in map(str.lower, as_list(self.layers))


def as_list(names: str | Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
