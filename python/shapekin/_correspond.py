"""Which parts of two shapes belong together: Super's part correspondence."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import ArrayLike

from shapekin._core.correspond import Prepared, Reference, Transfer, compute_tables, pair_points
from shapekin._core.shape import layout
from shapekin._errors import ShapeError, check_choice
from shapekin._pose import PoseLimits
from shapekin._reference_parts import built_in_reference, reference_parts
from shapekin._shape import Shape
from shapekin._show import Tabular
from shapekin._transfer import transfer_with
from shapekin._types import Points

if TYPE_CHECKING:
    from shapekin._core.correspond import _Pair

# Every contour is compared with every other, which takes a few seconds at this many.
MAX_CONTOURS = 2000

# Preparing the shapes is half of a call, and one query often meets many hits. These bounds keep
# what is remembered under about 50 MB.
REMEMBERED_BYTES = 2**16
_prepare_once = lru_cache(maxsize=192)(Reference.prepare)


class PartPair(NamedTuple):
    """A stretch of each shape, as points in that shape's coordinates, starting at partners.

    `chance` is how likely an unrelated part is to come as close. In a null match, one stretch is
    None and the chance is 1.
    """

    a: Points | None
    b: Points | None
    chance: float

    def __repr__(self) -> str:
        a, b = ("nothing" if side is None else f"{len(side)} points" for side in (self.a, self.b))
        return f"<PartPair {a} with {b}, chance {self.chance:.2g}>"


class Correspondence(Tabular):
    """The parts of shape `a` that go with those of shape `b`.

    `mirrored` says whether they match as mirror images.
    """

    __module__ = "shapekin"

    def __init__(
        self, a: Shape, b: Shape, pairs: "list[_Pair]", mirrored: bool, reflected: bool
    ) -> None:
        self.a, self.b, self.mirrored = a, b, mirrored
        self._pairs, self._reflected = pairs, reflected

    @cached_property
    def parts(self) -> list[PartPair]:
        """The pairs, best first, then the null matches. They cover each shape once."""
        points = pair_points(self.a._packed, self.b._packed, self._pairs)
        return [PartPair(a, b, pair[2]) for (a, b), pair in zip(points, self._pairs, strict=True)]

    def transfer(self, points: ArrayLike) -> Points:
        """For (m, 2) points on `a`, their partners on `b`; NaN in a null match.

        A point off the shape counts as the nearest place on it.
        """
        return transfer_with(self._transfer.carry, points)

    @cached_property
    def _transfer(self) -> Transfer:
        return Transfer(self.a._packed, self.b._packed, self._pairs, self._reflected)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.a, self.b, self._pairs, self.mirrored, self._reflected)

    def __repr__(self) -> str:
        chances = [chance for a, b, chance in self._pairs if a and b]
        facts = [f"{len(chances)} matched", f"{len(self._pairs) - len(chances)} null"]
        facts += [f"best chance {min(chances):.2g}"] if chances else []
        facts += ["mirrored"] * self.mirrored
        return f"<Correspondence {', '.join(facts)}>"


class ChanceModel:
    """How common each kind of part is, among the `reference` shapes or, for None, in general."""

    def __init__(self, reference: Sequence[Shape] | None) -> None:
        if reference is not None and len(reference) == 0:
            raise ValueError("reference holds no shapes. Leave it out to use the built-in set")
        self._shapes = reference
        self._tables: Reference | None = None

    def _reference(self) -> Reference:
        if self._shapes is None:
            return built_in_reference()
        # No lock, which a fork could copy while it is held: threads that race compute the same.
        if self._tables is None:
            self._tables = Reference(compute_tables(reference_parts(self._shapes)))
        return self._tables

    def _prepare(self, shape: Shape) -> Prepared:
        count = len(layout(shape._packed)[1])
        if count > MAX_CONTOURS:
            raise ShapeError(
                f"{shape!r} has {count:,} contours, and part correspondence takes at most "
                f"{MAX_CONTOURS:,}. Keep the larger ones with Shape.from_contours()"
            )
        small = count == 1 and len(shape._packed) <= REMEMBERED_BYTES
        return (_prepare_once if small else Reference.prepare)(self._reference(), shape._packed)

    def correspond(
        self,
        a: Shape,
        b: Shape,
        *,
        measure: str = "chance",
        limits: PoseLimits = PoseLimits(),  # noqa: B008 (immutable)
        mirrored: bool | None = None,
    ) -> Correspondence:
        """Pair the parts whose poses are within `limits`. `mirrored` may fix the mirror."""
        check_choice("measure", measure, "chance", "ssd")
        limits = limits.between(a, b)
        fixed = None if mirrored is None else bool(mirrored) != limits.flipped
        first, second = self._prepare(a), self._prepare(b)
        pairs, reflected = first.correspond(second, measure == "ssd", limits, fixed)
        return Correspondence(a, b, pairs, reflected != limits.flipped, reflected)
