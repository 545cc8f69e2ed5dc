"""`Clustering`: the result of clustering."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from shapekin._base.errors import option_error
from shapekin._base.types import Floats, Integers
from shapekin._clustering.dendrogram import Leaf, dendrogram
from shapekin._render.display import Tabular
from shapekin._render.scene import Scene
from shapekin._render.table import Table
from shapekin._render.text import counted, first_few
from shapekin._shape.shape import Shape

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More leaves make a dendrogram too tall for a screen or a printed page.
MAX_LEAVES = 40
SHAPES_PER_LEAF = 7
MAX_SIZES_IN_REPR = 8


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Tabular):
    """Clusters of shapes, or of the rows of a matrix. It stays usable after the database is closed.

    Attributes
    ----------
    keys : list
        What was clustered, in order of insertion.
    labels : numpy.ndarray
        The cluster of each key. Clusters count from 0, the largest first.
    medoids : list
        For each cluster, the key with the least total distance to the others in it.
    linkage : numpy.ndarray
        The whole hierarchy, for SciPy's `dendrogram` and `fcluster`.
    temperatures, levels : numpy.ndarray or None
        With `algorithm="temperature"`, `levels` has a row of labels for each temperature. Each row
        divides the clusters of the row before.

    Examples
    --------
    >>> sk.cluster([[0, 1, 9], [1, 0, 9], [9, 9, 0]], 2, keys="abc").to_frame()
      key  cluster  is_medoid
    0   a        0       True
    1   b        0      False
    2   c        1       True
    """

    __module__ = "shapekin"

    keys: list[Any]
    labels: Integers
    medoids: list[Any]
    linkage: Floats
    temperatures: Floats | None = None
    levels: Integers | None = None
    # The shapes to draw, by key: the medoids, and an even share of each cluster. A matrix has none.
    _shapes: dict[str, Shape] = field(default_factory=dict)

    def plot(self, ax: "Axes | None" = None, *, max_leaves: int = MAX_LEAVES) -> "Axes":
        """Draw a dendrogram with matplotlib.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is made.
        max_leaves : int, default 40
            Up to this many shapes are each a leaf. Beyond that, the largest clusters are.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> ax = sk.cluster([[0, 1, 9], [1, 0, 9], [9, 9, 0]], 2).plot()
        >>> ax.figure.savefig("clusters.png")
        """
        from shapekin._render.axes import draw_scene

        if max_leaves < 1:
            raise option_error("max_leaves", f"is at least 1, not {max_leaves!r}")
        return draw_scene(self._scene(max_leaves), ax)

    def __repr__(self) -> str:
        sizes = np.bincount(self.labels).tolist()
        of_sizes = f" of {first_few(sizes, MAX_SIZES_IN_REPR)}" if sizes else ""
        return f"<Clustering of {len(self.keys)} in {counted(len(sizes), 'cluster')}{of_sizes}>"

    def _members(self) -> list[list[Any]]:
        """The keys of each cluster, its medoid first."""
        members = [[medoid] for medoid in self.medoids]
        for key, label in zip(self.keys, self.labels.tolist(), strict=True):
            if key != self.medoids[label]:
                members[label].append(key)
        return members

    def _table(self) -> Table:
        pairs = zip(self.keys, self.labels.tolist(), strict=True)
        rows: list[Sequence[Any]] = [
            [key, label, key == self.medoids[label]] for key, label in pairs
        ]
        return Table(["key", "cluster", "is_medoid"], rows)

    def _scene(self, max_leaves: int = MAX_LEAVES) -> Scene:
        noun = "shape" if self._shapes or not self.keys else "item"
        heading = f"{counted(len(self.keys), noun)} in {counted(len(self.medoids), 'cluster')}"
        if len(self.keys) <= max_leaves:
            return dendrogram(self._leaf_for_each_key(), self.linkage, heading)
        if len(self.medoids) > max_leaves:
            share = np.mean(self.labels < max_leaves)
            heading += f"; the {max_leaves} largest hold {share:.0%}"
        return dendrogram(self._leaf_for_each_cluster(max_leaves, noun), self.linkage, heading)

    def _leaf_for_each_key(self) -> list[Leaf]:
        leaves = []
        for item, (key, label) in enumerate(zip(self.keys, self.labels.tolist(), strict=True)):
            detail = f"cluster {label}{', medoid' if key == self.medoids[label] else ''}"
            leaves.append(Leaf(item, label, self._drawable([key]), str(key), detail))
        return leaves

    def _leaf_for_each_cluster(self, count: int, noun: str) -> list[Leaf]:
        """Each of the largest clusters, at its medoid's place in the hierarchy."""
        sizes = np.bincount(self.labels)
        medoid_items = {}
        others = defaultdict(list)
        for item, (key, label) in enumerate(zip(self.keys, self.labels.tolist(), strict=True)):
            if key == self.medoids[label]:
                medoid_items[label] = item
            elif key in self._shapes:
                others[label].append(key)
        leaves = []
        for label, medoid in enumerate(self.medoids[:count]):
            step = max(1, len(others[label]) // SHAPES_PER_LEAF)
            shapes = self._drawable([medoid, *others[label][::step]])[:SHAPES_PER_LEAF]
            title = f"cluster {label}: {counted(sizes[label], noun)}"
            leaves.append(Leaf(medoid_items[label], label, shapes, title, f"medoid {medoid}"))
        return leaves

    def _drawable(self, keys: Sequence[Any]) -> list[Shape]:
        return [self._shapes[key] for key in keys if key in self._shapes]
