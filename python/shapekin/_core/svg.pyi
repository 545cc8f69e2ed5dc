from typing import final

from shapekin._base.types import Points

__all__ = ["Clip", "Fill", "PaintedPath", "Painting", "Subpath", "paint"]

@final
class Subpath:
    @property
    def points(self) -> Points: ...
    @property
    def closed(self) -> bool: ...

@final
class Fill:
    @property
    def colour(self) -> tuple[int, int, int] | None:
        """Red, green and blue from 0 to 255. A gradient or a pattern has none."""

    @property
    def opacity(self) -> float: ...
    @property
    def is_even_odd(self) -> bool: ...

@final
class PaintedPath:
    @property
    def id(self) -> str:
        """The element's id or, if it has none, that of the nearest `use` or group around it."""

    @property
    def subpaths(self) -> list[Subpath]: ...
    @property
    def fill(self) -> Fill | None: ...
    @property
    def stroke_width(self) -> float:
        """The width on the page, or 0 if there is no stroke."""

    @property
    def clip(self) -> int | None:
        """A place in `Painting.clips`."""

@final
class Clip:
    """A clipping path or a mask."""

    @property
    def paths(self) -> list[PaintedPath]: ...
    @property
    def uses_luminance(self) -> bool: ...
    @property
    def within(self) -> int | None:
        """The place of an earlier clip that applies as well."""

@final
class Painting:
    @property
    def paths(self) -> list[PaintedPath]:
        """The visible paths, from the bottom to the top."""

    @property
    def clips(self) -> list[Clip]: ...
    @property
    def size(self) -> tuple[float, float]: ...
    @property
    def malformed(self) -> list[str]:
        """The ids of the paths whose data has an error. They are painted up to the error."""

def paint(text: str, flatness: float, max_points: int) -> Painting:
    """What a document paints. More than `max_points` points are an OverflowError."""
