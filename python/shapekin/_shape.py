"""The outline that everything else works on."""

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from shapekin._core.shape import layout, pack
from shapekin._errors import ShapeError, check_choice
from shapekin._pose import METRES
from shapekin._show import Drawable
from shapekin._types import Metadata, Points, YAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

MAX_VERTICES = 20_000_000


class Shape(Drawable):
    """An immutable outline or open curve, which may have holes and several pieces.

    `points` is an (n, 2) or OpenCV (n, 1, 2) array or list of x, y, in either winding and from any
    start. `y_axis` is "down" for pictures, "up" for maps and drawings, or None if unknown.
    `units` is a length such as "mm" or "in".
    """

    __module__ = "shapekin"
    __slots__ = ("_key", "_metadata", "_packed", "_units", "_y_axis")

    _packed: bytes  # the exact points, in the form that Rust and the catalog share
    _key: str | None
    _metadata: Metadata
    _y_axis: YAxis | None
    _units: str | None

    def __init__(
        self,
        points: ArrayLike,
        closed: bool = True,
        *,
        key: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        y_axis: YAxis | None = None,
        units: str | None = None,
    ) -> None:
        self._fill([points], closed, key, metadata, y_axis, units)

    @classmethod
    def from_contours(
        cls,
        rings: Iterable[ArrayLike],
        closed: bool = True,
        *,
        key: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        y_axis: YAxis | None = None,
        units: str | None = None,
    ) -> Self:
        """One shape of several contours. A ring inside another is a hole, whatever its winding."""
        shape = cls.__new__(cls)
        shape._fill(rings, closed, key, metadata, y_axis, units)
        return shape

    @classmethod
    def from_mask(
        cls,
        image: ArrayLike,
        *,
        background: Literal["light", "dark"] | None = None,
        min_area: float | None = None,
        key: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        y_axis: YAxis | None = "down",
        units: str | None = None,
    ) -> Self:
        """One shape of all the pieces in a mask or picture. x is the column, and y the row.

        The ground is told from the picture's frame, unless `background` says which it is. Pieces
        and holes under `min_area` pixels are ignored; by default, dust and pinholes are.
        """
        from shapekin.readers._mask import trace_mask
        from shapekin.readers._source import Options

        rings = trace_mask(image, Options(background=background, min_area=min_area))
        return cls.from_contours(rings, key=key, metadata=metadata, y_axis=y_axis, units=units)

    def _fill(
        self,
        contours: Iterable[ArrayLike],
        closed: bool,
        key: str | None,
        metadata: Mapping[str, Any] | None,
        y_axis: YAxis | None,
        units: str | None,
    ) -> None:
        check_choice("y_axis", y_axis, "up", "down", None)
        check_choice("units", units, None, *METRES)
        if key is not None and not isinstance(key, str):
            raise TypeError(f"a key is a string, not {key!r}")
        arrays = [point_array(points) for points in contours]
        if (count := sum(map(len, arrays))) > MAX_VERTICES:
            raise ShapeError(f"the shape has {count:,} vertices, and the limit is {MAX_VERTICES:,}")
        self._packed = pack([np.require(array, np.float64, "A") for array in arrays], bool(closed))
        self._key, self._y_axis, self._units = key, y_axis, units
        self._metadata = copy.deepcopy(dict(metadata)) if metadata else {}

    @classmethod
    def _restore(
        cls,
        packed: bytes,
        key: str | None,
        metadata: Metadata,
        y_axis: YAxis | None,
        units: str | None,
    ) -> Self:
        """A shape from fields that were checked before."""
        shape = cls.__new__(cls)
        shape._packed, shape._key, shape._metadata = packed, key, metadata
        shape._y_axis, shape._units = y_axis, units
        return shape

    @property
    def contours(self) -> tuple[Points, ...]:
        """Read-only (n, 2) arrays, exactly as given: the main contour, then the others."""
        view = memoryview(self._packed)
        spans = layout(self._packed)[1]
        return tuple(np.frombuffer(view[start:stop]).reshape(-1, 2) for start, stop in spans)

    @property
    def points(self) -> Points:
        """The main contour: the one of greatest area or, if open, length."""
        return self.contours[0]

    @property
    def closed(self) -> bool:
        return layout(self._packed)[0]

    @property
    def key(self) -> str | None:
        return self._key

    @property
    def metadata(self) -> Metadata:
        return self._metadata

    @property
    def y_axis(self) -> YAxis | None:
        return self._y_axis

    @property
    def units(self) -> str | None:
        return self._units

    def plot(self, ax: "Axes | None" = None, *, color: "ColorType | None" = None) -> "Axes":
        """Draw it in its own coordinates on matplotlib axes, new ones by default; return them."""
        from shapekin._show.axes import draw_shape

        return draw_shape(self, ax, color)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Shape):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in Shape.__slots__)

    def __hash__(self) -> int:
        return hash((self._packed, self._key))

    def __repr__(self) -> str:
        contours = self.contours
        facts = [] if self._key is None else [repr(self._key)]
        facts += ["closed" if self.closed else "open", f"{sum(map(len, contours))} points"]
        facts += [f"{len(contours)} contours"] * (len(contours) > 1)
        facts += [self._units] if self._units else []
        return f"<Shape {', '.join(facts)}>"


def numeric_array(values: ArrayLike) -> np.ndarray:
    """Real numbers as an array, without a copy where they already are one."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ShapeError(f"expected an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ShapeError(f"expected an array of real numbers, not of {array.dtype.name}")
    # Plain arrays and lists are let through first, since numpy.ma is slow to import.
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise ShapeError("the array has masked values. Remove or fill them first")
    return array


def point_array(points: ArrayLike) -> np.ndarray:
    """Points in any accepted layout as an (n, 2) array."""
    array = numeric_array(points)
    if array.size == 0 or array.shape[1:] == (1, 2):
        array = array.reshape(-1, 2)
    if array.shape[1:] != (2,):
        advice = ""
        if array.ndim == 2 and len(array) == 2:
            advice = ". Transpose it: points.T"
        elif array.shape[1:] == (3,):
            advice = ". Keep two columns: points[:, :2]"
        raise ShapeError(f"expected (n, 2) points, not an array of shape {array.shape}{advice}")
    return array
