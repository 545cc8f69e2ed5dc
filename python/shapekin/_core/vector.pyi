from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapekin._base.types import Points

__all__ = ["embed", "generate", "training_data"]

# The fields of `shapekin._shape.generated.Recipe`.
_Recipe: TypeAlias = tuple[int, int, int, int, bool, bool]

def embed(shapes: Sequence[bytes]) -> NDArray[np.float32]: ...
def generate(recipes: Sequence[_Recipe]) -> list[Points]: ...
def training_data(
    shapes: Sequence[bytes], taught: Sequence[bool]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The network's input, by shape, view, feature and point; and the shapes' pairing distances.

    A distance is infinite unless its two shapes differ, are both `taught`, and are of one kind.
    """
