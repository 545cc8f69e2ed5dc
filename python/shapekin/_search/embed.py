"""The learned vectors of shapes, for use outside a database."""

from collections.abc import Iterable, Sized

import numpy as np
from numpy.typing import NDArray

from shapekin._base.batches import sized_batches
from shapekin._base.progress import progress
from shapekin._base.types import ShapeLike
from shapekin._core import vector
from shapekin._io.coerce import as_queries


def embed(shapes: Iterable[ShapeLike]) -> NDArray[np.float32]:
    """Give each shape a vector, such that similar shapes are near in Euclidean distance.

    A vector depends on its own shape alone, and not on the shape's position, size, rotation,
    mirroring, winding or starting point. Vectors from different releases of shapekin must not be
    mixed.

    Parameters
    ----------
    shapes : iterable of shapes
        Each is a `Shape`, points, a mask, a geometry or a file, and is closed or open.

    Returns
    -------
    ndarray of float32, shape (n, 128)
        A row for each shape, in order.

    Examples
    --------
    >>> wedge, square = [[0, 0], [4, 0], [0, 3]], [[0, 0], [5, 0], [5, 5], [0, 5]]
    >>> vectors = sk.embed([wedge, square, [[0, 0], [0, 9], [-6, 0]]])
    >>> vectors.shape
    (3, 128)
    >>> np.linalg.norm(vectors - vectors[0], axis=1).argsort().tolist()
    [0, 2, 1]
    """
    packed = (shape._packed for shape in as_queries(shapes, noun="shape"))
    blocks = []
    with progress("Embedding", len(shapes) if isinstance(shapes, Sized) else None) as advance:
        for batch in sized_batches(packed, len):
            blocks.append(vector.embed(batch))
            advance(len(batch))
    return np.concatenate(blocks) if blocks else vector.embed([])
