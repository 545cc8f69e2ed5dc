"""`cluster`: clustering any matrix of dissimilarities."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base.errors import InputError
from shapekin._base.types import Floats
from shapekin._clustering.cluster import cluster_nodes
from shapekin._clustering.options import Algorithm, ClusterOptions
from shapekin._clustering.result import Clustering
from shapekin._core.graph import components
from shapekin._search.graph.nodes import MatrixNodes
from shapekin._search.graph.shape_graph import NEIGHBORS


def cluster(
    matrix: ArrayLike,
    n_clusters: int | None = None,
    *,
    algorithm: Algorithm = "linkage",
    seed: int = 0,
    keys: Iterable[Any] | None = None,
) -> Clustering:
    """Cluster the rows of a square matrix of dissimilarities.

    Parameters
    ----------
    matrix : array_like
        The two dissimilarities of a pair are averaged. Infinity means that a pair is unrelated.
    n_clusters, algorithm, seed
        As for `ShapeDatabase.cluster`.
    keys : iterable, optional
        A name for each row. By default, rows go by their numbers.

    Returns
    -------
    Clustering

    Examples
    --------
    >>> places = np.array([0, 1, 2, 50, 51])
    >>> sk.cluster(abs(places[:, None] - places), 2).labels.tolist()
    [0, 0, 0, 1, 1]
    """
    options = ClusterOptions.checked(n_clusters, algorithm, seed)
    nodes = MatrixNodes(_checked_matrix(matrix))
    size = len(nodes)
    names = list(range(size) if keys is None else keys)
    if len(names) != size:
        raise InputError(f"there are {len(names)} keys for {size} rows. Give one for each")
    options.check_size(size)
    # Rows at a dissimilarity of 0 are copies, and share one node.
    first_zeros = np.array([row.argmin() for row in nodes.matrix], np.int64)
    originals = components(size, np.c_[np.arange(size), first_zeros])
    distinct, node_of_key = np.unique(originals, return_inverse=True)
    if len(distinct) < size:
        nodes = nodes.subset(distinct)
    return cluster_nodes(nodes, nodes.all_nearest(NEIGHBORS), node_of_key, names, options)


def _checked_matrix(matrix: ArrayLike) -> Floats:
    """The matrix made symmetric, with a diagonal of 0 and with 1 as its greatest finite value."""
    if hasattr(matrix, "toarray"):
        raise InputError("the matrix is sparse, and every pair is needed. Pass a dense one")
    given = np.asarray(matrix)
    if given.dtype.kind not in "biuf":
        raise InputError(f"the matrix must hold real numbers only, not {given.dtype}")
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise InputError(
            f"the matrix must be square, not of shape {given.shape}. "
            "scipy.spatial.distance.squareform(pdist(features)) makes one from features"
        )
    for faulty, name in [(np.isnan(given), "NaN"), (given < 0, "a negative value")]:
        if faulty.any():
            row, column = np.unravel_index(faulty.argmax(), given.shape)
            raise InputError(
                f"the matrix holds {name} in row {row}, column {column}. "
                "A dissimilarity is 0 or more, or infinity for an unrelated pair"
            )
    if given.diagonal().any() and np.median(given.diagonal()) > np.median(given):
        raise InputError(
            "the matrix is large on its diagonal, as similarities are. "
            "Pass dissimilarities, such as matrix.max() - matrix"
        )
    symmetric: Floats = np.add(given, given.T, dtype=np.float64)
    np.fill_diagonal(symmetric, 0)
    symmetric /= symmetric.max(where=np.isfinite(symmetric), initial=0) or 1
    return symmetric
