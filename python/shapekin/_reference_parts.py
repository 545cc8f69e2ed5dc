"""The reference set that says how common a part is, and the tables computed from it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from shapekin._core.correspond import Reference, part_codes
from shapekin._generated import generated_outlines
from shapekin._shape import Shape

BUILT_IN_TABLES = Path(__file__).parent / "tables" / "part_chances.bin"

# A larger set is sampled. With fewer, the tables end at higher chances and more is extrapolated;
# with more, the first call on a user's own set takes over a second.
MOST_SHAPES = 2000
MOST_PARTS = 2**16


def built_in_shapes() -> list[Shape]:
    return [Shape(points) for points in generated_outlines(MOST_SHAPES, seed=2006)]


def reference_parts(shapes: Sequence[Shape]) -> NDArray[np.float32]:
    """The codes of a seeded sample of the shapes' parts, in which every part is about as likely."""
    rng = RandomState(0)
    chosen = rng.permutation(len(shapes))[:MOST_SHAPES].tolist()
    codes = np.concatenate([part_codes(shapes[i]._packed) for i in chosen])
    return codes[rng.permutation(len(codes))[:MOST_PARTS]]


@cache
def built_in_reference() -> Reference:
    return Reference(BUILT_IN_TABLES.read_bytes())
