"""What a format's reader is given, and what it gives back.

A reader is a module with `read(path, options)`. That yields a `Found` for each shape, a `NotAShape`
for each other item and a `Faulty` for each broken one. It raises `ShapeError` if the whole file is
unusable, and `ForeignFileError` if the file is sound but of another kind.
"""

import codecs
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, ParamSpec, TypeAlias

from shapekin._errors import ShapeError, check_choice
from shapekin._pose import METRES
from shapekin._shape import MAX_VERTICES
from shapekin._types import Metadata, Points, YAxis
from shapekin.readers._ground import Background

MAX_TEXT_BYTES = 800_000_000

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Options:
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
        check_choice("units", self.units, None, *METRES)
        check_choice("y_axis", self.y_axis, None, "up", "down")
        check_choice("background", self.background, None, "light", "dark")
        for name, value in (("min_area", self.min_area), ("max_gap", self.max_gap)):
            if value is not None and not value >= 0:
                raise ValueError(f"{name} must be 0 or more, not {value!r}")
        if self.size is not None and not (len(self.size) == 2 and min(self.size) > 0):
            raise ValueError(f"size is a picture's (width, height), not {self.size!r}")
        codecs.lookup(self.encoding)

    def wants_layer(self, name: str) -> bool:
        return self.layers is None or name.lower() in map(str.lower, as_list(self.layers))


@dataclass
class Found:
    contours: Sequence[Points]
    closed: bool = True
    id: str | None = None  # the file's own name for it; without one, items are numbered
    metadata: Metadata = field(default_factory=dict)
    y_axis: YAxis | None = None
    units: str | None = None


class NotAShape(NamedTuple):
    id: str | None
    reason: str


class Faulty(NamedTuple):
    id: str | None
    reason: str


class ForeignFileError(ShapeError):
    """A file such as a README: an error if it was asked for by name, but not in a folder."""


Item: TypeAlias = Found | NotAShape | Faulty
Items: TypeAlias = Iterator[Item]


def attempt(
    id: object,
    parse: Callable[Arguments, Found | str],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Item:
    """One item of a file, whose faults spare the rest. `parse` says in words what is no shape."""
    name = None if id is None or id == "" else str(id)
    try:
        result = parse(*args, **kwargs)
    except ShapeError as error:
        return Faulty(name, str(error))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        return Faulty(name, f"it is malformed ({type(error).__name__}: {error})")
    if isinstance(result, str):
        return NotAShape(name, result)
    result.id = name
    return result


def as_list(names: str | Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def read_text(path: Path, options: Options, per_point: str = "\n") -> str:
    """`per_point` is what the format writes once for each point."""
    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise ShapeError(f"it has {size:,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Split it")
    # Escapes keep apart names that differ only in bytes of another encoding.
    text = path.read_text(options.encoding, errors="backslashreplace")
    if "\0" in text:
        raise ShapeError("it is not UTF-8 text. If it was saved as UTF-16, pass encoding='utf-16'")
    if size > MAX_VERTICES and text.count(per_point) > MAX_VERTICES:
        raise ShapeError(f"it has more points than the limit of {MAX_VERTICES:,}. Split it")
    return text
