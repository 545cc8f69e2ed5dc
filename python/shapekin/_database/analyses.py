"""The analyses of a whole collection, with their signatures and checks. Each reads one snapshot."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from shapekin._base.batches import timed_batches
from shapekin._base.errors import check_field
from shapekin._base.filters import checked_where
from shapekin._base.progress import progress
from shapekin._base.types import Method, ShapeLike
from shapekin._clustering.cluster import cluster_stored
from shapekin._clustering.options import Algorithm, ClusterOptions
from shapekin._clustering.result import Clustering
from shapekin._io.coerce import as_queries, as_shape
from shapekin._learning.classification import Classification, Classifications
from shapekin._learning.evaluate import EvaluationOptions, evaluate
from shapekin._learning.evaluation import Evaluation
from shapekin._search.options import ComparisonOptions, SearchOptions
from shapekin._shape.shape import Shape
from shapekin._store.snapshot import Snapshot

if TYPE_CHECKING:
    from shapekin._assembly.joins import Joins
    from shapekin._assembly.result import Assembly
    from shapekin._morphospace.result import Morphospace

T = TypeVar("T")


class Analyses(ABC):
    """What can be learned from the stored shapes together: labels, groups, variation and joins."""

    @abstractmethod
    def _read(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on the latest snapshot."""

    @abstractmethod
    def _classify(
        self, queries: list[Shape], by: str, search: SearchOptions, use_size: bool
    ) -> list[Classification]:
        """Each query's classification."""

    def classify(
        self,
        query: ShapeLike,
        by: str,
        *,
        k: int | None = 5,
        use_size: bool = False,
        partial: bool | None = None,
        rerank: bool = False,
        exact: bool = False,
        max_distance: float | None = None,
        exclude: Iterable[str] = (),
        mirror: bool = True,
        method: Method = "context",
        where: Mapping[str, Any] | None = None,
        max_rotation: float | None = None,
        max_scale: float | None = None,
    ) -> Classification:
        """Label a shape by what the stored shapes' labels teach.

        The first call learns a model, which then follows every change to the database. A stored
        shape, which is one with the same key and points, is classified by the others alone.

        Parameters
        ----------
        query : shape
            A `Shape`, points, a mask, a geometry or a file.
        by : str
            The field of the metadata that holds the labels. Shapes that have none play no part.
        k : int or None, default 5
            How many hits to return. If there is no model, these are the shapes that vote.
        use_size : bool, default False
            Whether size counts as well as form. Either all the shapes have units, or none has.
        partial : bool, optional
            As for `match`, except that an open query is compared whole if all the labelled shapes
            are open. A partial query is labelled by a vote, with no model.
        rerank, exact, max_distance, exclude
            As for `match`.
        mirror, method, where, max_rotation, max_scale
            As for `match`. With `method="syntactic"` there is no model either.

        Returns
        -------
        Classification
            It has the `label`, the `probabilities` of all labels, the nearest labelled `hits`, and
            a `confidence`: the label's probability, lowered if the query is unlike them all.

        Examples
        --------
        >>> db = sk.ShapeDatabase()
        >>> wedge, square = [[0, 0], [4, 0], [0, 3]], [[0, 0], [5, 0], [5, 5], [0, 5]]
        >>> added = db.add_many([wedge, square], metadata=[{"sides": 3}, {"sides": 4}])
        >>> db.classify([[0, 0], [5, 0], [0, 4]], by="sides").label
        3
        """
        check_field("by", by)
        comparison = ComparisonOptions.checked(mirror, method, where, max_rotation, max_scale)
        search = SearchOptions.checked(comparison, k, partial, rerank, exact, max_distance, exclude)
        return self._classify([as_shape(query)], by, search, bool(use_size))[0]

    def classify_many(
        self,
        queries: Iterable[ShapeLike],
        by: str,
        *,
        k: int | None = 5,
        use_size: bool = False,
        partial: bool | None = None,
        rerank: bool = False,
        exact: bool = False,
        max_distance: float | None = None,
        exclude: Iterable[str] = (),
        mirror: bool = True,
        method: Method = "context",
        where: Mapping[str, Any] | None = None,
        max_rotation: float | None = None,
        max_scale: float | None = None,
    ) -> Classifications:
        """Do what `classify` does for each of many queries, on all cores.

        Parameters
        ----------
        queries : iterable of shapes
            Each is a `Shape`, points, a mask, a geometry or a file.
        by, k, use_size
            As for `classify`.
        partial, rerank, exact, max_distance, exclude
            As for `classify`.
        mirror, method, where, max_rotation, max_scale
            As for `classify`.

        Returns
        -------
        list of Classification
            In the order of the queries. The list has `plot` and `to_frame`.

        Examples
        --------
        >>> db = sk.ShapeDatabase()
        >>> wedge, square = [[0, 0], [4, 0], [0, 3]], [[0, 0], [5, 0], [5, 5], [0, 5]]
        >>> added = db.add_many([wedge, square], metadata=[{"sides": 3}, {"sides": 4}])
        >>> db.classify_many([square, wedge], by="sides").to_frame()["label"].tolist()
        [4, 3]
        """
        check_field("by", by)
        comparison = ComparisonOptions.checked(mirror, method, where, max_rotation, max_scale)
        search = SearchOptions.checked(comparison, k, partial, rerank, exact, max_distance, exclude)
        results = Classifications()
        total = len(queries) if isinstance(queries, list) else None
        with progress("Classifying", total) as advance:
            for batch in timed_batches(as_queries(queries)):
                results += self._classify(batch, by, search, bool(use_size))
                advance(len(batch))
        return results

    def evaluate(
        self,
        by: str,
        *,
        groups: str | None = None,
        folds: int = 10,
        seed: int = 0,
        use_size: bool = False,
        mirror: bool = True,
        where: Mapping[str, Any] | None = None,
        max_rotation: float | None = None,
    ) -> Evaluation:
        """Measure how well `classify` names the labelled shapes, by cross-validation.

        Parameters
        ----------
        by : str
            The field of the metadata that holds the labels.
        groups : str, optional
            A field whose shapes stay in one fold, such as the plant that several leaves came from.
            Without it, such relatives name one another, and the accuracy is too high.
        folds : int, default 10
            Each fold is classified by a model of the others. There are no more folds than groups.
        seed : int, default 0
            For dealing the shapes into folds.
        use_size, mirror, where, max_rotation
            As for `classify`.

        Returns
        -------
        Evaluation
            It has the `accuracy`, the `confusion` matrix of the `labels`, and the `suspects`, which
            are the keys most likely to be mislabelled, worst first.

        Examples
        --------
        >>> db = sk.ShapeDatabase()
        >>> for x in range(10, 15):
        ...     key = db.add([[0, 0], [x, 0], [0, 9]], metadata={"kind": "wedge"})
        ...     key = db.add([[0, 0], [x, 0], [x, 9], [0, 9]], metadata={"kind": "box"})
        >>> key = db.add([[0, 0], [25, 0], [0, 18]], "odd", {"kind": "box"})
        >>> result = db.evaluate("kind")
        >>> result.labels, result.suspects[0]
        (['box', 'wedge'], 'odd')
        """
        options = EvaluationOptions.checked(by, groups, folds, seed, use_size)
        comparison = ComparisonOptions.checked(mirror, "context", where, max_rotation, None)
        return self._read(lambda snapshot: evaluate(snapshot, comparison, options))

    def cluster(
        self,
        n_clusters: int | None = None,
        *,
        algorithm: Algorithm = "linkage",
        seed: int = 0,
        mirror: bool = True,
        method: Method = "context",
        where: Mapping[str, Any] | None = None,
        max_rotation: float | None = None,
        max_scale: float | None = None,
    ) -> Clustering:
        """Group the stored shapes by form.

        Parameters
        ----------
        n_clusters : int, optional
            Outliers join the nearest of them. By default, as many as the shapes fall into; the
            result's `separation` says whether those are distinct.
        algorithm : {"linkage", "temperature"}, default "linkage"
            Average linkage on the neighbour graph, or the superparamagnetic clustering that
            Gdalyahu and Weinshall use.
        seed : int, default 0
            For the random steps of "temperature". Linkage has none.
        mirror, method, where, max_rotation, max_scale
            As for `match`.

        Returns
        -------
        Clustering

        Examples
        --------
        >>> db = sk.ShapeDatabase()
        >>> wedge, square = [[0, 0], [4, 0], [0, 3]], [[0, 0], [5, 0], [5, 5], [0, 5]]
        >>> added = db.add_many([wedge, square, 2 * np.array(wedge)], ["small", "square", "large"])
        >>> db.cluster(2).labels.tolist()
        [0, 1, 0]
        """
        options = ClusterOptions.checked(n_clusters, algorithm, seed)
        comparison = ComparisonOptions.checked(mirror, method, where, max_rotation, max_scale)
        return self._read(lambda snapshot: cluster_stored(snapshot, comparison, options))

    def morphospace(
        self,
        *,
        where: Mapping[str, Any] | None = None,
        mirror: bool | None = None,
        max_rotation: float | None = None,
    ) -> "Morphospace":
        """Find the mean of the stored shapes, and the axes along which they differ from it.

        Each shape counts by its main contour alone, and its position, size and pose are removed.

        Parameters
        ----------
        where : dict, optional
            As for `match`. The shapes must be all closed or all open, and at least two.
        mirror : bool, optional
            Whether a shape may be mirrored to lie on the others. By default it may if the shapes
            have a clear left and right, as hands have, and not if they are nearly symmetric.
        max_rotation : float, optional
            The most that a shape may be turned, in degrees. Give it if the shapes were all drawn
            the same way up.

        Returns
        -------
        Morphospace

        Examples
        --------
        >>> db = sk.ShapeDatabase()
        >>> added = db.add_many([[0, 0], [9, 0], [2, height]] for height in (2, 3, 4, 5))
        >>> db.morphospace().variance_ratio.round(1).tolist()
        [1.0, 0.0, 0.0]
        """
        from shapekin._morphospace.build import morphospace_of

        comparison = ComparisonOptions.checked(True, "context", where, max_rotation, None)
        return self._read(lambda snapshot: morphospace_of(snapshot, comparison, mirror))

    def joins(
        self,
        piece: ShapeLike,
        k: int | None = 10,
        *,
        where: Mapping[str, Any] | None = None,
        exclude: Iterable[str] = (),
        mirror: bool = False,
    ) -> "Joins":
        """Find the stored pieces that fit against a piece, edge to edge.

        The pieces must be closed outlines at one scale. The first call prepares them, and further
        calls are quick until a piece is added or removed.

        Parameters
        ----------
        piece : shape
            A `Shape`, points, a mask, a geometry or a file. It is never its own mate.
        k : int or None, default 10
            The most mates to return. None returns all that were found.
        where, exclude
            As for `match`.
        mirror : bool, default False
            Whether some pieces may lie face down.

        Returns
        -------
        Joins
            The mates, best first. Any piece fits some others a little, so look for the scores that
            stand out from the rest.

        Examples
        --------
        >>> crack = [[5, 0], [4, 2], [7, 3], [6, 5], [3, 6], [5, 7], [6, 9]]
        >>> left, right = [*crack, [0, 8], [0, 0]], [*crack, [12, 9], [11, 0]]
        >>> db = sk.ShapeDatabase()
        >>> added = db.add_many([left, right, [[0, 0], [9, 0], [0, 8]]], ["left", "right", "wedge"])
        >>> db.joins(db["left"])[0].key
        'right'
        """
        from shapekin._assembly.joins import joins_of

        comparison = ComparisonOptions.checked(mirror, "context", where, None, None)
        search = SearchOptions.checked(comparison, k, None, False, False, None, exclude)
        query = as_shape(piece)
        return self._read(lambda snapshot: joins_of(snapshot, query, search))

    def assemble(
        self, *, where: Mapping[str, Any] | None = None, mirror: bool = False
    ) -> "Assembly":
        """Put the stored pieces together, into as many wholes as they make.

        A join is made only if it is far better than chance and than every other use of its edges.
        So a piece that belongs to nothing, or could go in several places, stays loose.

        Parameters
        ----------
        where : dict, optional
            As for `match`. The pieces must be closed outlines at one scale.
        mirror : bool, default False
            Whether some pieces may lie face down.

        Returns
        -------
        Assembly

        Examples
        --------
        >>> crack = [[5, 0], [4, 2], [7, 3], [6, 5], [3, 6], [5, 7], [6, 9]]
        >>> left, right = [*crack, [0, 8], [0, 0]], [*crack, [12, 9], [11, 0]]
        >>> db = sk.ShapeDatabase()
        >>> added = db.add_many([left, right, [[0, 0], [9, 0], [0, 8]]], ["left", "right", "wedge"])
        >>> db.assemble().groups
        [['left', 'right'], ['wedge']]
        """
        from shapekin._assembly.assemble import assembly_of

        conditions = checked_where(where)
        return self._read(lambda snapshot: assembly_of(snapshot, conditions, bool(mirror)))
