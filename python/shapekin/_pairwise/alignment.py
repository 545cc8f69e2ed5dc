"""`Alignment`: how one shape lies on another."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base.errors import option_error
from shapekin._base.lazy import lazy_property
from shapekin._base.polylines import transformed
from shapekin._base.types import Bools, Floats, Points
from shapekin._core.difference import pose_by_all_contours
from shapekin._core.shape import contour_spans
from shapekin._core.syntactic import Aligned
from shapekin._pairwise.edit_parameters import DEFAULTS, EditParameters
from shapekin._pairwise.morph import blend
from shapekin._pairwise.overlay import overlay
from shapekin._pairwise.panels import Panels
from shapekin._pairwise.transfer import checked_transfer
from shapekin._render.display import Tabular
from shapekin._render.scene import BLUE, VERMILION, Box, Dots, Mark, Scene
from shapekin._render.table import Table
from shapekin._render.text import counted, three_digits
from shapekin._shape.pose import PoseLimits
from shapekin._shape.shape import Shape


class Placement(NamedTuple):
    """Where a contour of one shape is known to lie on a contour of another."""

    contour_a: int
    contour_b: int
    transform: Floats  # 3x3, from a's coordinates to b's


class Alignment(Tabular):
    """How shape `a` lies on shape `b`. `align` makes one, and every `Hit` has one.

    It pairs one contour of each shape: the main contour or, for a partial hit, the contour on which
    the query was found.

    Attributes
    ----------
    a, b : Shape
        The two shapes.

    Examples
    --------
    >>> bracket = np.array([[0, 0], [5, 0], [5, 1], [1, 1], [1, 3], [0, 3]])
    >>> sk.align(bracket, bracket + [10, 20]).transform[:2, 2].round(2).tolist()
    [10.0, 20.0]
    """

    __module__ = "shapekin"

    def __init__(
        self,
        a: Shape,
        b: Shape,
        limits: PoseLimits,
        parameters: EditParameters = DEFAULTS,
        placement: Placement | None = None,
        mirrored: bool | None = None,
    ) -> None:
        self.a = a
        self.b = b
        self._arguments = (a, b, limits, parameters, placement, mirrored)
        start = None
        if placement is not None:
            start = placement.contour_a, placement.contour_b, placement.transform[:2].tolist()
        self._aligned = Aligned(a._packed, b._packed, limits, parameters, start, mirrored)
        if placement is None and parameters.refine and have_several_contours(a, b):
            rows = self.transform[:2].tolist()
            if better := pose_by_all_contours(a._packed, b._packed, limits, rows):
                partner, matrix = better
                mirrored = (np.linalg.det(matrix) < 0) != limits.flipped
                start = 0, partner, matrix[:2]
                self._aligned = Aligned(
                    a._packed, b._packed, limits, parameters, start, bool(mirrored)
                )

    def __reduce__(self) -> tuple[Any, ...]:
        return Alignment, self._arguments

    @lazy_property
    def _features(self) -> tuple[Points, Points, Bools]:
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
        """The partners on `b` of `points_a`, row by row."""
        return self._features[1]

    @property
    def inliers(self) -> Bools:
        """For each pair of points, whether it survived outlier removal."""
        return self._features[2]

    @property
    def residuals(self) -> Floats:
        """How far `transform` leaves each point of `a` from its partner, in `b`'s coordinates."""
        moved = transformed(self.points_a, self.transform)
        residuals: Floats = np.hypot(*(moved - self.points_b).T)
        return residuals

    @property
    def gain(self) -> float:
        """The gain of the edit that turns one polygon into the other. Higher is more alike."""
        return self._aligned.gain()

    @property
    def distance(self) -> float:
        """How far the matched points stay apart: 0 for copies, infinite beyond `max_scale`."""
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
        """Find the partners on `b` of points on `a`.

        Parameters
        ----------
        points : array_like
            (m, 2) points, or one (x, y). Each counts as the nearest place on `a`.

        Returns
        -------
        numpy.ndarray
            The partners, in `b`'s coordinates. A partner is NaN if the place is in a gap, or on a
            contour that was not matched, such as a hole.

        Examples
        --------
        >>> bracket = np.array([[0, 0], [5, 0], [5, 1], [1, 1], [1, 3], [0, 3]])
        >>> sk.align(bracket, 2 * bracket).transfer([5, 1]).round(1).tolist()
        [10.0, 2.0]
        """
        return checked_transfer(self._aligned.transfer, points)

    def morph(self, t: float) -> Shape:
        """Make a shape that lies between `a` and `b`, both in form and in pose.

        Parameters
        ----------
        t : float
            From 0, which gives `a`, to 1, which gives `b`.

        Returns
        -------
        Shape
            Between the ends it is the matched contour alone, and it is closed if both shapes are.
            If the shapes' coordinates are reflections of each other, it turns over at 0.5.

        Examples
        --------
        >>> bracket = np.array([[0, 0], [5, 0], [5, 1], [1, 1], [1, 3], [0, 3]])
        >>> halfway = sk.align(bracket, 4 * bracket).morph(0.5)
        >>> np.ptp(halfway.points, axis=0).round().tolist()
        [10.0, 6.0]
        """
        if not 0 <= t <= 1:
            raise option_error("t", f"must be from 0 (a) to 1 (b), not {t!r}")
        nearer = self.a if t < 0.5 else self.b
        if t in (0, 1):
            return nearer
        points = blend(*self._aligned.side_by_side(), self.transform, t)
        closed = self.a.closed and self.b.closed
        units = self.a.units if self.a.units == self.b.units else None
        return Shape(points[:-1] if closed else points, closed, y_axis=nearer.y_axis, units=units)

    def __repr__(self) -> str:
        facts = [f"distance {self.distance:.3g}"]
        if self.mirrored:
            facts.append("mirrored")
        rotation = round(self.rotation, 1) + 0  # Adding 0 turns -0.0 into 0.0.
        facts += [f"rotation {rotation:g}°", f"scale {self.scale:.3g}"]
        facts.append(f"covers {self.coverage[0]:.0%} of a and {self.coverage[1]:.0%} of b")
        return f"<Alignment {', '.join(facts)}>"

    def _overlay(self, box: Box) -> list[Mark]:
        return overlay(self.a, self.b, self.transform, self.transfer, box)

    def _scene(self) -> Scene:
        """Each shape with its feature points, then one over the other. Partners share a number."""
        outliers = ~self.inliers
        summary = (
            f"{counted(len(outliers), 'pair')} of points, {counted(outliers.sum(), 'outlier')} "
            f"(ringed); distance {three_digits(self.distance)}, rotation {round(self.rotation)}°, "
            f"scale {three_digits(self.scale)}{', mirrored' if self.mirrored else ''}"
        )
        panels = Panels(self.a, self.b, summary, count=3)
        for side, points in enumerate([self.points_a, self.points_b]):
            panel = panels.draw_shape(side)
            places = panel.viewport.points(points)
            panels.add(Dots(places, BLUE, 2), Dots(places[outliers], VERMILION, 4.5, ring=True))
            panels.add(*panel.numbers(places))
        panels.add(panels.heading(2, "a over b"), *self._overlay(panels.box(2)))
        return panels.scene

    def _table(self) -> Table:
        measures = np.c_[self.points_a, self.points_b, self.residuals].tolist()
        pairs = enumerate(zip(measures, self.inliers.tolist(), strict=True), 1)
        columns = ["point", "a_x", "a_y", "b_x", "b_y", "residual", "inlier"]
        return Table(columns, [[number, *row, inlier] for number, (row, inlier) in pairs])


def align_hit(
    a: Shape, b: Shape, limits: PoseLimits, mirrored: bool, placement: Placement | None = None
) -> Alignment:
    """The alignment of a query with a shape that a search found, mirrored as the search had it."""
    return Alignment(a, b, limits.between(a, b), DEFAULTS, placement, bool(mirrored))


def have_several_contours(a: Shape, b: Shape) -> bool:
    """Whether each shape has a hole or a further piece, which may then decide their pose."""
    return len(contour_spans(a._packed)) > 1 and len(contour_spans(b._packed)) > 1
