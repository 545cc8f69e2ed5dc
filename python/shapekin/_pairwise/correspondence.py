"""`Correspondence`: which parts of two shapes belong together."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base import polylines
from shapekin._base.lazy import lazy_property
from shapekin._base.types import Points
from shapekin._core.correspond import Transfer, pair_points
from shapekin._pairwise.panels import Panels
from shapekin._pairwise.transfer import checked_transfer
from shapekin._render.display import Tabular
from shapekin._render.scene import GREY, PALETTE, Curves, Scene
from shapekin._render.table import Table
from shapekin._render.text import counted
from shapekin._shape.shape import Shape

# A part as Rust gives it: the number of its contour, and where on that it starts and ends.
Span: TypeAlias = tuple[int, float, float]
# A part of each shape, of which one may be missing, and the pair's chance.
SpanPair: TypeAlias = tuple[Span | None, Span | None, float]

# In a picture of more parts than this, the worse ones are too short to carry a number.
MAX_NUMBERED_PARTS = 40


class PartPair(NamedTuple):
    """A part of each shape, as points in that shape's coordinates. Their first points are partners.

    `chance` is how likely an unrelated part is to come as close. In a *null match* a part has no
    partner: the other is None, and the chance is 1.
    """

    a: Points | None
    b: Points | None
    chance: float

    def __repr__(self) -> str:
        a, b = ("nothing" if side is None else f"{len(side)} points" for side in (self.a, self.b))
        return f"<PartPair {a} with {b}, chance {self.chance:.2g}>"


class Correspondence(Tabular):
    """The parts of shape `a` that go with those of shape `b`.

    `ShapeDatabase.correspond` makes one, and every `Hit` has one.

    Attributes
    ----------
    a, b : Shape
        The two shapes.
    mirrored : bool
        Whether the shapes match as mirror images.

    Examples
    --------
    >>> bracket = np.array([[0, 0], [5, 0], [5, 1], [1, 1], [1, 3], [0, 3]])
    >>> correspondence = sk.ShapeDatabase().correspond(bracket, bracket * [-1, 1])
    >>> correspondence.mirrored, correspondence.parts[0].chance < 0.001
    (True, True)
    """

    __module__ = "shapekin"

    def __init__(
        self, a: Shape, b: Shape, spans: list[SpanPair], mirrored: bool, reflected: bool
    ) -> None:
        # `reflected` is about the coordinates, and `mirrored` about what a person sees. They differ
        # when the y axes of the two shapes point opposite ways.
        self.a = a
        self.b = b
        self.mirrored = mirrored
        self._spans = spans
        self._reflected = reflected

    @lazy_property
    def parts(self) -> list[PartPair]:
        """The pairs of parts, best first, then the parts without a partner.

        Each has `a`, `b` and `chance`. Together they cover each shape once.
        """
        points = pair_points(self.a._packed, self.b._packed, self._spans)
        chances = (chance for _, _, chance in self._spans)
        return [PartPair(a, b, chance) for (a, b), chance in zip(points, chances, strict=True)]

    def transfer(self, points: ArrayLike) -> Points:
        """Find the partners on `b` of points on `a`.

        Parameters
        ----------
        points : array_like
            (m, 2) points, or one (x, y). Each counts as the nearest place on `a`.

        Returns
        -------
        numpy.ndarray
            The partners, in `b`'s coordinates. They are NaN in a part that has no partner.

        Examples
        --------
        >>> bracket = np.array([[0, 0], [5, 0], [5, 1], [1, 1], [1, 3], [0, 3]])
        >>> sk.ShapeDatabase().correspond(bracket, 2 * bracket).transfer([5, 1]).round().tolist()
        [10.0, 2.0]
        """
        return checked_transfer(self._transfer.transfer, points)

    @lazy_property
    def _transfer(self) -> Transfer:
        return Transfer(self.a._packed, self.b._packed, self._spans, self._reflected)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.a, self.b, self._spans, self.mirrored, self._reflected)

    def __repr__(self) -> str:
        chances = [chance for a, b, chance in self._spans if a and b]
        facts = [f"{len(chances)} matched", f"{len(self._spans) - len(chances)} null"]
        if chances:
            facts.append(f"best chance {min(chances):.2g}")
        if self.mirrored:
            facts.append("mirrored")
        return f"<Correspondence {', '.join(facts)}>"

    def _scene(self) -> Scene:
        """Partners have the same colour and number, and null matches are dashed in grey."""
        matched = [(a, b) for a, b, _ in self.parts if a is not None and b is not None]
        nulls = [(a, b) for a, b, _ in self.parts if a is None or b is None]
        summary = f"{counted(len(matched), 'pair')} of parts, best first"
        if self.mirrored:
            summary += "; mirrored"
        if nulls:
            summary += "; dashed grey has no partner"
        panels = Panels(self.a, self.b, summary, count=2)
        for side in (0, 1):
            panel = panels.draw_shape(side)
            alone = [part for null in nulls if (part := null[side]) is not None]
            panels.add(Curves(panel.viewport.curves(alone), stroke=GREY, width=2.2, dashed=True))
            parts = panel.viewport.curves([pair[side] for pair in matched])
            for number, part in enumerate(parts):
                panels.add(Curves([part], stroke=part_colour(number), width=3.2))
            halfway = np.array([0.5])
            middles = [polylines.points_along(part, False, halfway) for part in parts]
            panels.add(*panel.numbers(np.reshape(middles[:MAX_NUMBERED_PARTS], (-1, 2))))
        return panels.scene

    def _table(self) -> Table:
        """Each part's chance, its share of either shape's outline, and its ends."""
        lengths = np.array([[_length(part.a), _length(part.b)] for part in self.parts])
        shares = (lengths / lengths.sum(axis=0)).tolist()
        rows: list[Sequence[Any]] = []
        for number, ((a, b, chance), share) in enumerate(zip(self.parts, shares, strict=True), 1):
            matched = a is not None and b is not None
            rows.append([number, matched, chance, *share, self.mirrored, *_ends(a), *_ends(b)])
        ends = [f"{side}_{end}_{xy}" for side in "ab" for end in ("start", "end") for xy in "xy"]
        return Table(["part", "matched", "chance", "a_share", "b_share", "mirrored", *ends], rows)


def part_colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def _length(part: Points | None) -> float:
    return 0.0 if part is None else polylines.length(part)


def _ends(part: Points | None) -> list[Any]:
    return [None] * 4 if part is None else part[[0, -1]].ravel().tolist()
