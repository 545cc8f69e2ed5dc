"""How likely an unrelated shape is to come as close as a hit does."""

import json
import math
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shapekin._options import Comparison, Method
from shapekin._shape import Shape
from shapekin._types import Floats

if TYPE_CHECKING:
    from shapekin._correspond import ChanceModel

BUILT_IN_TABLES = Path(__file__).parent / "tables" / "whole_chances.json"

# A user's set is sampled down to this many shapes for each method, which takes about a second.
MOST_SHAPES = {"context": 700, "syntactic": 120}
# A smaller set has too few pairs to show a tail, and is filled up with built-in shapes.
FEWEST_SHAPES = 20
# A query in a partial search is laid on this many shapes. Fewer make its tail a guess.
PARTIAL_SHAPES = 300
# The open curves that stand for a set of rings: stretches of these shares of their length.
STRETCHES = 0.3, 0.7

# A table ends at this rank, since the very nearest few are too much a matter of luck.
LOWEST_RANK = 5
# Below the table, chance falls as a power of the distance: the one that fits up to this many times
# the lowest rank, within bounds. Real collections hold near twins, so a steeper fall overpromises.
TAIL_RANKS, TAIL_POWERS = 8, (1.0, 6.0)


class ChanceTable(NamedTuple):
    """A chance probability function: rising distances, and the share of pairs within each."""

    distances: list[float]
    chances: list[float]
    tail_power: float

    @classmethod
    def of(cls, sample: Floats) -> "ChanceTable":
        """From the distances between unrelated shapes."""
        ordered = np.sort(sample[(sample > 0) & np.isfinite(sample)])
        if len(ordered) < 2 * LOWEST_RANK:
            return cls([1.0], [1.0], TAIL_POWERS[0])
        ranks = np.unique(np.geomspace(LOWEST_RANK, len(ordered), 48).round().astype(int))
        distances = ordered[ranks - 1]
        upper = min(TAIL_RANKS * LOWEST_RANK, len(ordered))
        spread = max(math.log(ordered[upper - 1] / distances[0]), 1e-9)
        power = float(np.clip(math.log(upper / LOWEST_RANK) / spread, *TAIL_POWERS))
        return cls(distances.tolist(), (ranks / len(sample)).tolist(), power)

    def at(self, distance: float) -> float:
        if distance <= self.distances[0]:
            return float(self.chances[0] * (distance / self.distances[0]) ** self.tail_power)
        return math.exp(np.interp(math.log(distance), np.log(self.distances), np.log(self.chances)))


class Reference:
    """The shapes that say what counts as chance: a user's, or else the built-in ones."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        self.shapes = [Shape._restore(points, None, {}, None, None) for points in packed]
        self._whole: dict[tuple[Method, bool], ChanceTable] = {}

    @cached_property
    def parts(self) -> "ChanceModel":
        from shapekin._correspond import ChanceModel

        return ChanceModel(self.shapes or None)

    def whole_chances(self, method: Method, closed: bool) -> ChanceTable:
        """One table serves every query: a table for each is worse calibrated on real shapes."""
        if not self.shapes:
            return _built_in_tables()[f"{method} {'closed' if closed else 'open'}"]
        if (method, closed) not in self._whole:
            usable = [shape for shape in self.shapes if shape.closed or not closed]
            self._whole[method, closed] = whole_table(
                _sample(usable, MOST_SHAPES[method]), method, closed
            )
        return self._whole[method, closed]

    def partial_chances(self, query: Shape, comparison: Comparison) -> ChanceTable:
        """A table for this query, since a plain arc fits far more shapes than a toothed one."""
        from shapekin._pairs import partial_distances

        shapes = _sample(self.shapes, PARTIAL_SHAPES) if self.shapes else _built_in(PARTIAL_SHAPES)
        # The reference shapes have no pose or size that a bound could be measured against.
        unbounded = Comparison.checked(method=comparison.method)
        found = partial_distances(query, shapes, unbounded)
        return ChanceTable.of(np.array([distance for distance, _ in found]))


def whole_table(shapes: Sequence[Shape], method: Method, closed: bool) -> ChanceTable:
    from shapekin._database import ShapeDatabase

    random = np.random.default_rng(0)
    with ShapeDatabase() as db:
        db.add_many(
            [_stretch(shape, random) if shape.closed != closed else shape for shape in shapes]
        )
        return ChanceTable.of(db.distances(method=method)[np.triu_indices(len(shapes), 1)])


def _stretch(ring: Shape, random: np.random.Generator) -> Shape:
    points = np.vstack([ring.points, ring.points[:1]])
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    shares = (random.random() + np.linspace(0, random.uniform(*STRETCHES), 256)) % 1
    return Shape(
        np.array([np.interp(shares * along[-1], along, axis) for axis in points.T]).T, False
    )


def _sample(shapes: Sequence[Shape], most: int) -> list[Shape]:
    chosen = [shapes[i] for i in np.random.default_rng(0).permutation(len(shapes))[:most].tolist()]
    return chosen + _built_in(max(0, FEWEST_SHAPES - len(chosen)))


@cache
def _built_in(count: int) -> list[Shape]:
    from shapekin._generated import generated_outlines

    return [Shape(points) for points in generated_outlines(count, seed=1998)]


@cache
def _built_in_tables() -> dict[str, ChanceTable]:
    return {
        kind: ChanceTable(*table) for kind, table in json.loads(BUILT_IN_TABLES.read_text()).items()
    }
