"""The tables of chance probability functions (CPFs), and the parts that they are computed from.

A part's CPF gives, for any distance, the share of unrelated parts that lie within that distance of
it. The unrelated parts are those of a *reference set* of shapes.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from shapekin._core.correspond import CpfTables, part_codes
from shapekin._shape.generated import generated_outlines
from shapekin._shape.shape import Shape

BUILT_IN_TABLES = Path(__file__).parent / "cpf_tables.bin"

# A larger reference set is sampled down to these sizes. With less, the tables end at higher chances
# and more is extrapolated; with more, the first call on a user's own set takes over a second.
MAX_SHAPES = 2000
MAX_PARTS = 2**16


def built_in_shapes() -> list[Shape]:
    return [Shape(points) for points in generated_outlines(MAX_SHAPES, seed=2006)]


def reference_parts(shapes: Sequence[Shape]) -> NDArray[np.float32]:
    """The codes of a seeded sample of the shapes' parts, in which every part is about as likely."""
    rng = RandomState(0)
    chosen = rng.permutation(len(shapes))[:MAX_SHAPES].tolist()
    codes = np.concatenate([part_codes(shapes[i]._packed) for i in chosen])
    return codes[rng.permutation(len(codes))[:MAX_PARTS]]


@cache
def built_in_tables() -> CpfTables:
    return CpfTables(BUILT_IN_TABLES.read_bytes())
