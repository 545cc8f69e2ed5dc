"""What a format's reader is given, and what it gives back.

A reader is a module with `read(path, options)`, which yields a `Found` for each shape, a `NotAShape`
for each other item and a `Faulty` for each broken one. It raises `ShapeError` if the whole file is
unusable, and `ForeignFileError` if the file is sound but of another kind.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from shapekin._errors import ShapeError
from shapekin._types import Metadata, YAxis
from shapekin.readers._silhouette import Background, check_options


@dataclass(frozen=True)
class Options:
    """The options of `read`. Each format uses those that concern it."""

    closed: bool | None = None
    labels: bool | None = None
    background: Background | None = None
    min_area: float | None = None
    size: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        check_options(self.background, self.min_area)
        if self.size is not None and not (len(self.size) == 2 and min(self.size) > 0):
            raise ValueError(f"size is a picture's (width, height), not {self.size!r}")


@dataclass
class Found:
    contours: Sequence[ArrayLike]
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


Items: TypeAlias = Iterator[Found | NotAShape | Faulty]
