"""Clustering a database, or any matrix of dissimilarities."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shapekin._core.graph import components
from shapekin._errors import check_choice
from shapekin._graph.linkage import linkage_tree
from shapekin._graph.nodes import MatrixNodes, Nearest, Nodes, StoredNodes, groups
from shapekin._graph.shape_graph import NEIGHBORS, ShapeGraph
from shapekin._graph.tree import medoids
from shapekin._options import Comparison
from shapekin._shape import Shape
from shapekin._show import Hierarchical
from shapekin._store.snapshot import Snapshot
from shapekin._table import comparable_positions
from shapekin._types import Floats, Integers

Algorithm: TypeAlias = Literal["linkage", "temperature"]

# Shapes kept beside the medoids, for drawing. More make a clustering larger to hold and to pickle.
MAX_EXAMPLES = 1000
# With at most this many outlines for each copy of a typical one, each outline is a cluster. Higher
# shatters the classes of a collection that was added twice; lower lumps a few repeated outlines.
FEW_OUTLINES = 5


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Hierarchical):
    """Clusters of shapes, or of the rows of a matrix. It stays usable after the database is closed.

    - `keys`: what was clustered, in order of insertion.
    - `labels`: the cluster of each key. They count from 0, the largest cluster first.
    - `medoids`: for each cluster, the key with the least total distance to the others in it.
    - `linkage`: the whole hierarchy, for SciPy's `dendrogram` and `fcluster`.
    - `temperatures`, `levels`: with `algorithm="temperature"`, a row of labels for each
      temperature, each row a refinement of the one before. Otherwise None.
    """

    __module__ = "shapekin"

    keys: list[Any]
    labels: Integers
    medoids: list[Any]
    linkage: Floats
    temperatures: Floats | None = None
    levels: Integers | None = None
    # By key: the medoids, and an even share of each cluster. Empty for a matrix.
    _shapes: dict[str, Shape] = field(default_factory=dict)

    def __repr__(self) -> str:
        sizes = np.bincount(self.labels).tolist()
        shown = ", ".join(map(str, sizes[:8])) + ", ..." * (len(sizes) > 8)
        clusters = f"{len(sizes)} cluster{'s' * (len(sizes) != 1)}"
        return f"<Clustering of {len(self.keys)} in {clusters}{f' of {shown}' * bool(sizes)}>"


class Plan(NamedTuple):
    """A user's options for clustering."""

    n_clusters: int | None
    algorithm: Algorithm
    seed: int

    @classmethod
    def checked(cls, n_clusters: int | None, algorithm: Algorithm, seed: int) -> "Plan":
        check_choice("algorithm", algorithm, "linkage", "temperature")
        if n_clusters is not None and (n_clusters := operator.index(n_clusters)) < 1:
            raise ValueError(f"n_clusters is at least 1, or None to choose it, not {n_clusters}")
        return cls(n_clusters, algorithm, operator.index(seed) % 2**64)

    def check_size(self, size: int) -> None:
        if self.n_clusters is not None and self.n_clusters > size:
            raise ValueError(f"n_clusters is {self.n_clusters}, with only {size} to cluster")


def cluster(
    matrix: ArrayLike,
    n_clusters: int | None = None,
    *,
    algorithm: Algorithm = "linkage",
    seed: int = 0,
    keys: Iterable[Any] | None = None,
) -> Clustering:
    """Cluster the rows of a square matrix of dissimilarities, as `ShapeDatabase.cluster` does.

    The two dissimilarities of a pair are averaged, and infinity means unrelated. `keys` names the
    rows; without it they go by their numbers.
    """
    plan, table = Plan.checked(n_clusters, algorithm, seed), _checked_table(matrix)
    names = list(range(len(table)) if keys is None else keys)
    if len(names) != len(table):
        raise ValueError(f"there are {len(names)} keys for {len(table)} rows. Give one for each")
    plan.check_size(len(table))
    first_zeros = np.array([row.argmin() for row in table], np.int64)
    originals = components(len(table), np.c_[np.arange(len(table)), first_zeros])
    distinct, members = np.unique(originals, return_inverse=True)
    nodes = (
        MatrixNodes(table) if len(distinct) == len(table) else MatrixNodes(table).subset(distinct)
    )
    return _cluster(nodes, nodes.all_nearest(NEIGHBORS), members, names, plan)


def _checked_table(matrix: ArrayLike) -> Floats:
    """Symmetric, with a diagonal of 0, and with 1 as the greatest finite value."""
    if hasattr(matrix, "toarray"):
        raise ValueError("the matrix is sparse, and every pair is needed. Pass a dense one")
    given = np.asarray(matrix)
    if given.dtype.kind not in "biuf":
        raise ValueError(f"the matrix must hold real numbers only, not {given.dtype}")
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise ValueError(
            f"the matrix must be square, not of shape {given.shape}. "
            "scipy.spatial.distance.squareform(pdist(features)) makes one from features"
        )
    for faulty, name in [(np.isnan(given), "NaN"), (given < 0, "a negative value")]:
        if faulty.any():
            row, column = np.unravel_index(faulty.argmax(), given.shape)
            raise ValueError(
                f"the matrix holds {name} in row {row}, column {column}. "
                "A dissimilarity is 0 or more, or infinity for an unrelated pair"
            )
    if given.diagonal().any() and np.median(given.diagonal()) > np.median(given):
        raise ValueError(
            "the matrix is large on its diagonal, as similarities are. "
            "Pass dissimilarities, such as matrix.max() - matrix"
        )
    table: Floats = np.add(given, given.T, dtype=np.float64)
    np.fill_diagonal(table, 0)
    table /= table.max(where=np.isfinite(table), initial=0) or 1
    return table


def cluster_stored(snapshot: Snapshot, comparison: Comparison, plan: Plan) -> Clustering:
    positions = comparable_positions(snapshot, comparison)
    plan.check_size(len(positions))
    graph = ShapeGraph.of(snapshot, comparison)
    nodes, keys = StoredNodes(snapshot, graph.originals, comparison), snapshot.keys(positions)
    clustering = _cluster(nodes, graph.nearest, graph.nodes, keys, plan)

    turns = np.empty(len(keys), np.int64)
    for members in groups(clustering.labels):
        turns[members] = np.arange(len(members))
    kept, prototypes = (
        set(np.argsort(turns, kind="stable")[:MAX_EXAMPLES].tolist()),
        set(clustering.medoids),
    )
    chosen = [i for i, key in enumerate(keys) if i in kept or key in prototypes]
    shapes = zip(chosen, snapshot.shapes(positions[chosen]), strict=True)
    return replace(clustering, _shapes={keys[i]: shape for i, shape in shapes})


def _cluster(
    nodes: Nodes, nearest: Nearest, members: Integers, keys: list[Any], plan: Plan
) -> Clustering:
    """`members` holds the node of each key. Copies share one."""
    size, temperatures, levels = len(nodes), None, None
    copies = np.bincount(members)
    wanted = plan.n_clusters
    if not wanted and size and size <= FEW_OUTLINES * (np.median(copies) - 1):
        wanted = size
    if plan.algorithm == "linkage":
        tree, merges = linkage_tree(nearest)
        tree, count = tree.completed(nodes), wanted or size - merges
        labels = tree.after(max(size - count, 0))
    else:
        from shapekin._graph import temperature

        found = temperature.levels(nearest, plan.seed)
        tree, count = (
            found.tree.completed(nodes),
            wanted or min(found.stable_count(), size),
        )
        labels = found.partition(min(count, size), tree) if size else members
        temperatures = found.temperatures
        levels = np.array([_by_size(row[members]) for row in found.labels])

    whole = tree.with_copies(members)
    if count > size:  # only parting copies gives that many
        labels = _by_size(whole.after(len(keys) - count))
        prototypes = np.unique(labels, return_index=True)[1]
    else:
        firsts = np.unique(members, return_index=True)[1]
        labels = _by_size(labels[members])
        prototypes = firsts[medoids(nodes, labels[firsts], copies.astype(float))]
    names = [keys[i] for i in prototypes]
    return Clustering(keys, labels, names, whole.linkage(), temperatures, levels)


def _by_size(labels: Integers) -> Integers:
    """Numbered from 0 by falling size, with ties in order of label."""
    _, inverse, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[inverse]
