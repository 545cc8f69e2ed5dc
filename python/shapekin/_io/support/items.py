"""What a format's reader is given, and what it gives back.

A reader is a module with `read(path, options)`. That yields a `ShapeItem` for each shape, a
`OtherItem` for each other item and a `BrokenItem` for each broken one. It raises `ShapeError` if
the whole file is unusable, and `ForeignFileError` if the file is sound but of another kind.
"""

import codecs
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple, ParamSpec, TypeAlias

from shapekin._base.errors import ShapeError, check_choice, option_error
from shapekin._base.messages import Option
from shapekin._base.types import Metadata, Points, YAxis
from shapekin._base.units import METRES_PER_UNIT
from shapekin._shape.shape import MAX_VERTICES
from shapekin._tracing.background import Background
from shapekin._tracing.silhouettes import check_tracing_options

MAX_TEXT_BYTES = 800_000_000

Arguments = ParamSpec("Arguments")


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

    def __post_init__(self) -> None:
        for name in ("closed", "labels", "geographic"):
            check_choice(name, getattr(self, name), None, True, False)
        check_choice("units", self.units, None, *METRES_PER_UNIT)
        check_choice("y_axis", self.y_axis, None, "up", "down")
        check_tracing_options(self.background, self.min_area)
        if self.max_gap is not None and not self.max_gap >= 0:
            raise option_error("max_gap", f"must be 0 or more, not {self.max_gap!r}")
        if self.size is not None and not (len(self.size) == 2 and min(self.size) > 0):
            raise option_error("size", f"is a picture's (width, height), not {self.size!r}")
        codecs.lookup(self.encoding)

    def given(self) -> dict[str, object]:
        """The options that differ from their defaults."""
        values = ((option, getattr(self, option.name)) for option in fields(self))
        return {option.name: value for option, value in values if value != option.default}

    def wants_layer(self, name: str) -> bool:
        return self.layers is None or name.lower() in map(str.lower, as_list(self.layers))


@dataclass
class ShapeItem:
    contours: Sequence[Points]
    closed: bool = True
    id: str | None = None  # the file's own name for it; without one, items are numbered
    metadata: Metadata = field(default_factory=dict)
    y_axis: YAxis | None = None
    units: str | None = None


class OtherItem(NamedTuple):
    id: str | None
    reason: str


class BrokenItem(NamedTuple):
    id: str | None
    reason: str


class ForeignFileError(ShapeError):
    """A file such as a README: an error if it was asked for by name, but not in a folder."""


Item: TypeAlias = ShapeItem | OtherItem | BrokenItem
Items: TypeAlias = Iterator[Item]


def parse_item(
    id: object,
    parse: Callable[Arguments, ShapeItem | str],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Item:
    """One item of a file, whose faults spare the rest. `parse` says in words what is no shape."""
    name = None if id is None or id == "" else str(id)
    try:
        result = parse(*args, **kwargs)
    except ShapeError as error:
        return BrokenItem(name, error.message)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        return BrokenItem(name, f"it is malformed ({type(error).__name__}: {error})")
    if isinstance(result, str):
        return OtherItem(name, result)
    result.id = name
    return result


def as_list(names: str | Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def read_text(path: Path, options: ReadOptions, per_point: str = "\n") -> str:
    """`per_point` is what the format writes once for each point."""
    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise ShapeError(f"it has {size:,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Split it")
    # Escapes keep apart names that differ only in bytes of another encoding.
    text = path.read_text(options.encoding, errors="backslashreplace")
    if "\0" in text:
        raise ShapeError(
            "it is not UTF-8 text. If it was saved as UTF-16, pass ", Option("encoding", "utf-16")
        )
    if size > MAX_VERTICES and text.count(per_point) > MAX_VERTICES:
        raise ShapeError(f"it has more points than the limit of {MAX_VERTICES:,}. Split it")
    return text
