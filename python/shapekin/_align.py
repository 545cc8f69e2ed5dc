"""Gdalyahu and Weinshall's matcher, for two shapes and for three."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shapekin._coerce import as_shape
from shapekin._core.syntactic import Aligned
from shapekin._morph import blend
from shapekin._pose import PoseLimits
from shapekin._shape import Shape
from shapekin._show import Tabular
from shapekin._transfer import transfer_with
from shapekin._types import Floats, Points, ShapeLike

# The exact search takes the fourth power of the segments, and the square of the merge limit.
SEGMENTS = range(8, 129)
MERGE_LIMITS = range(2, 9)
# Beyond this, single precision loses the similarities beside the weight.
MAX_WEIGHT = 1000.0
# How near a point must come back to itself in `align_three`, as a share of the outline's length.
# Lower rejects true partners on bent shapes; higher accepts the feature next door.
ROUND_TRIP = 0.015


class Parameters(NamedTuple):
    """The paper's parameters, with its values. Rust reads the fields by position."""

    scale_weight: float = 1.0
    gap_gain: float = 0.8
    interruption: float = 8.0
    merge_limit: int = 4
    segments: int = 32
    exact: bool = False

    def checked(self) -> "Parameters":
        for name in ("scale_weight", "gap_gain", "interruption"):
            if not 0 <= (value := getattr(self, name)) <= MAX_WEIGHT:
                raise ValueError(f"{name} must be from 0 to {MAX_WEIGHT:g}, not {value!r}")
        if self.gap_gain > (most := (1 + self.scale_weight) / 2):
            raise ValueError(
                f"gap_gain must be at most (1 + scale_weight) / 2 = {most:g}, "
                f"not {self.gap_gain!r}: above that, a gap earns more than a perfect match"
            )
        for name, allowed in (("merge_limit", MERGE_LIMITS), ("segments", SEGMENTS)):
            if (value := getattr(self, name)) not in allowed:
                span = f"from {allowed[0]} to {allowed[-1]}"
                raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
        return self._replace(merge_limit=int(self.merge_limit), segments=int(self.segments))


DEFAULTS = Parameters()


class Placement(NamedTuple):
    """Where a contour of one shape is known to lie on a contour of another."""

    contour_a: int
    contour_b: int
    transform: Floats  # 3x3, from a's coordinates to b's


class Alignment(Tabular):
    """How shape `a` lies on shape `b`. `align` makes one.

    It pairs one contour of each shape: the main one or, for a partial hit, the one that was found.
    """

    __module__ = "shapekin"

    def __init__(
        self,
        a: Shape,
        b: Shape,
        limits: PoseLimits,
        parameters: Parameters = DEFAULTS,
        placement: Placement | None = None,
        mirrored: bool | None = None,
    ) -> None:
        self.a, self.b = a, b
        self._arguments = (a, b, limits, parameters, placement, mirrored)
        start = placement and (*placement[:2], np.asarray(placement.transform)[:2].tolist())
        self._aligned = Aligned(a._packed, b._packed, limits, parameters, start, mirrored)

    def __reduce__(self) -> tuple[Any, ...]:
        return Alignment, self._arguments

    @cached_property
    def _features(self) -> tuple[Points, Points, NDArray[np.bool_]]:
        features = self._aligned.features()
        for array in features:
            array.flags.writeable = False
        return features

    @property
    def points_a(self) -> Points:
        """The matched feature points of `a`, in its own coordinates."""
        return self._features[0]

    @property
    def points_b(self) -> Points:
        """Their partners on `b`, row by row."""
        return self._features[1]

    @property
    def inliers(self) -> NDArray[np.bool_]:
        """For each pair of points, whether it survived outlier removal."""
        return self._features[2]

    @property
    def residuals(self) -> Floats:
        """How far `transform` leaves each point of `a` from its partner, in `b`'s coordinates."""
        matrix = self.transform
        moved = self.points_a @ matrix[:2, :2].T + matrix[:2, 2]
        residuals: Floats = np.hypot(*(moved - self.points_b).T)
        return residuals

    @property
    def gain(self) -> float:
        """The gain of the edit that turns one polygon into the other. Higher is more alike."""
        return self._aligned.gain()

    @property
    def distance(self) -> float:
        """The residual dissimilarity: 0 for copies, infinite if `max_scale` rules the pair out."""
        return self._aligned.distance()

    @property
    def transform(self) -> Floats:
        """The 3x3 matrix that takes a column (x, y, 1) from `a`'s coordinates to `b`'s."""
        return self._aligned.transform()

    @property
    def mirrored(self) -> bool:
        """Whether `a` is flipped left to right before it is turned."""
        return self._aligned.pose()[0]

    @property
    def rotation(self) -> float:
        """Degrees from -180 to 180, from x towards y in `b`'s coordinates."""
        return self._aligned.pose()[1]

    @property
    def scale(self) -> float:
        """The size of `b` over that of `a`, in one unit of length if both state theirs."""
        return self._aligned.pose()[2]

    @property
    def coverage(self) -> tuple[float, float]:
        """The matched share of the length of `a`'s contour, and of `b`'s."""
        return self._aligned.coverage()

    def transfer(self, points: ArrayLike) -> Points:
        """The partners on `b` of (m, 2) points on `a`.

        A point counts as the nearest place on `a`. Its partner is NaN if that is in a gap, or on
        a contour that was not matched, such as a hole.
        """
        return transfer_with(self._aligned.carry, points)

    def morph(self, t: float) -> Shape:
        """The shape between `a` (0) and `b` (1), in form and in pose.

        In between, it is the matched contour alone, and it is closed if both shapes are.
        If the coordinates are reflections of each other, it turns over at 0.5.
        """
        if not 0 <= t <= 1:
            raise ValueError(f"t must be from 0 (a) to 1 (b), not {t!r}")
        nearer = self.a if t < 0.5 else self.b
        if t in (0, 1):
            return nearer
        points = blend(*self._aligned.side_by_side(), self.transform, t)
        closed = self.a.closed and self.b.closed
        units = self.a.units if self.a.units == self.b.units else None
        return Shape(points[:-1] if closed else points, closed, y_axis=nearer.y_axis, units=units)

    def __repr__(self) -> str:
        return (
            f"<Alignment distance {self.distance:.3g}, {'mirrored, ' * self.mirrored}"
            f"rotation {round(self.rotation, 1) + 0:g}°, scale {self.scale:.3g}, "
            f"covers {self.coverage[0]:.0%} of a and {self.coverage[1]:.0%} of b>"
        )


def align(
    a: ShapeLike,
    b: ShapeLike,
    *,
    mirror: bool = True,
    exact: bool = False,
    max_rotation: float | None = None,
    max_scale: float | None = None,
    scale_weight: float = DEFAULTS.scale_weight,
    gap_gain: float = DEFAULTS.gap_gain,
    interruption: float = DEFAULTS.interruption,
    merge_limit: int = DEFAULTS.merge_limit,
    segments: int = DEFAULTS.segments,
) -> Alignment:
    """Match the features of two outlines or curves, either of which may be cut or occluded.

    `mirror` lets a mirror image count as the same shape. `exact` searches every reference pair,
    so the gain is the optimum. `max_rotation` (degrees) and `max_scale` (a ratio) bound the pose.

    The rest are Gdalyahu and Weinshall's parameters: `scale_weight` (w1) weighs lengths against
    directions, `gap_gain` (w2) is earned by each segment in a gap, `interruption` (w3) is paid for
    each gap, `merge_limit` (K) is the most segments in one substitution, and `segments` is the
    size of each polygon.
    """
    limits = PoseLimits.checked(mirror, max_rotation, max_scale)
    given = (scale_weight, gap_gain, interruption, merge_limit, segments, bool(exact))
    parameters = DEFAULTS if given == DEFAULTS else Parameters(*given).checked()
    first, second = as_shape(a), as_shape(b)
    return Alignment(first, second, limits.between(first, second), parameters)


def align_hit(
    a: Shape, b: Shape, limits: PoseLimits, mirrored: bool, placement: Placement | None = None
) -> Alignment:
    """The alignment of a query with a shape that a search found, mirrored as the search had it."""
    limits = limits._replace(mirror=True).between(a, b)
    return Alignment(a, b, limits, DEFAULTS, placement, bool(mirrored))


def align_three(a: ShapeLike, b: ShapeLike, c: ShapeLike, **options: Any) -> Floats:
    """The feature points that map from `a` to `b` to `c` and back to themselves.

    Returns an (m, 3, 2) array: each row holds one feature on the three shapes, in their own
    coordinates. The options are those of `align`.
    """
    first, second, third = as_shape(a), as_shape(b), as_shape(c)
    there = align(first, second, **options)
    on_a = there.points_a
    on_b = there.transfer(on_a)
    on_c = align(second, third, **options).transfer(on_b)
    back = align(third, first, **options).transfer(on_c)
    length = np.hypot(*np.diff(first.points, axis=0).T).sum()
    returned = np.hypot(*(back - on_a).T) <= ROUND_TRIP * length
    features: Floats = np.stack([on_a, on_b, on_c], axis=1)[returned]
    return features
