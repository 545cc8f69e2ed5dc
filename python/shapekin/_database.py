"""The shape database: its signatures, checks and documentation."""

import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from shapekin._chance import Reference
from shapekin._classify import Classification, vote
from shapekin._clustering import Algorithm, Clustering, Plan, cluster_stored
from shapekin._coerce import as_shape, as_shapes
from shapekin._errors import DatabaseError, ShapeError, check_choice
from shapekin._graph.duplicates import duplicate_groups
from shapekin._graph.neighbors import neighbor_matrix
from shapekin._graph.nodes import StoredNodes
from shapekin._hits import Hits
from shapekin._ingest import Added, add_all
from shapekin._options import Comparison, ComparisonOptions, Search, SearchOptions
from shapekin._pose import PoseLimits
from shapekin._progress import paced, progress
from shapekin._search import find_hits
from shapekin._shape import Shape
from shapekin._store.change import Entry
from shapekin._store.snapshot import Snapshot
from shapekin._store.store import Store
from shapekin._table import check_table_fits, comparable_positions, distance_table
from shapekin._types import Floats, OnError, ShapeLike

if TYPE_CHECKING:
    import numpy as np
    from scipy.sparse import csr_matrix

    from shapekin._correspond import Correspondence


class ShapeDatabase:
    """A collection of shapes under string keys, in memory or in the folder `path`.

    The folder is created if it is absent. What `add`, `add_many` or `remove` has returned from is
    on disk. Threads and processes may search while one writes; a second writer waits its turn.
    `reference` is a list of shapes to use as the chance model in place of the built-in one; it is
    stored with a new database, and cannot be changed afterwards.

    Every method that compares shapes takes these options:

    - `mirror=True`: a mirror image counts as the same shape.
    - `method="context"`: the most accurate measure; `"syntactic"` is Gdalyahu and Weinshall's.
    - `where=None`: metadata to match, such as `{"site": "A"}` or `{"site": ["A", "B"]}`.
      `{"closed": False}` selects the open curves.
    - `max_rotation=None`, `max_scale=None`: bounds on the pose, in degrees and as a ratio.
    """

    __module__ = "shapekin"

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        readonly: bool = False,
        reference: Iterable[ShapeLike] | None = None,
    ) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self.readonly = readonly
        given = [] if reference is None else [as_shape(shape)._packed for shape in reference]
        if reference is not None and not given:
            raise ValueError("reference is empty. Give some shapes, or None for the built-in set")
        self._store = Store(self.path, readonly, given)
        if given and given != self._store.catalog.reference():
            self.close()
            raise DatabaseError(
                f"{self.path} has another reference set. Leave reference= out to use it"
            )

    @cached_property
    def _reference(self) -> Reference:
        return Reference(self._store.catalog.reference())

    def add(
        self,
        shape: ShapeLike,
        key: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        *,
        replace: bool = False,
    ) -> str:
        """Store one shape and return its key: the given one, else its own, else a new one.

        `metadata` is laid over the shape's own. A key that is taken is a ValueError unless
        `replace` is set; the replacement then comes last in order.
        """
        entry = Entry.checked(as_shape(shape), key, metadata)
        with self._store.changing(index_now=False) as change:
            (outcome,) = change.add([entry], replace)
            if isinstance(outcome, ValueError):
                raise outcome
        return outcome

    def add_many(
        self,
        shapes: Iterable[ShapeLike],
        keys: Iterable[str | None] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | Mapping[str, Any] | None = None,
        *,
        on_error: OnError = "raise",
        replace: bool = False,
    ) -> Added:
        """Store all of an iterable's shapes, or none. The result's `.keys` lists them.

        `keys` and `metadata` have one item for each shape; one dict serves for all. With
        `on_error="skip"` the items that cannot be stored are listed in `.skipped` instead.
        """
        check_choice("on_error", on_error, "raise", "skip")
        return add_all(self._store, _many(shapes), keys, metadata, on_error, replace)

    def remove(self, key: str) -> None:
        with self._store.changing(index_now=False) as change:
            change.remove([self._row(key)])

    def _row(self, key: object) -> int:
        for row in self._store.catalog.rows_of([key] if isinstance(key, str) else []).values():
            return row
        raise KeyError(key)

    def __getitem__(self, key: str) -> Shape:
        with self._store.catalog.reading():
            return self._store.catalog.shapes_at([self._row(key)])[0]

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and bool(self._store.catalog.rows_of([key]))

    def __len__(self) -> int:
        return self._store.catalog.head().shapes

    def __iter__(self) -> Iterator[str]:
        """The keys as they are now, in order of insertion."""
        return iter(self._store.catalog.keys())

    def match(self, query: ShapeLike, k: int | None = 10, **options: Unpack[SearchOptions]) -> Hits:
        """The `k` stored shapes most like `query`, best first.

        Besides the options of every comparison:

        - `partial=None`: True if the query is cut, occluded or a piece, or the stored shapes are.
          False compares whole with whole. None is True for an open query.
        - `rerank=False`: also use how the stored shapes relate to one another.
        - `exact=False`: compare with every stored shape, not with a shortlist.
        - `max_distance=None`: leave out hits beyond it. With `k=None`, every shape that close.
        - `exclude=()`: keys to leave out.
        """
        return self._match([as_shape(query)], Search.checked(k, **options))[0]

    def match_many(
        self, queries: Iterable[ShapeLike], k: int | None = 10, **options: Unpack[SearchOptions]
    ) -> list[Hits]:
        """What `match` gives for each query, using all cores."""
        search, results = Search.checked(k, **options), []
        with progress("Matching", len(queries) if isinstance(queries, list) else None) as advance:
            for batch in paced(_usable(as_shapes(_many(queries)))):
                results += self._match(batch, search)
                advance(len(batch))
        return results

    def _match(self, queries: list[Shape], search: Search, by: str | None = None) -> list[Hits]:
        return self._store.read(
            lambda snapshot: find_hits(snapshot, queries, search, self._reference, by)
        )

    def classify(
        self, query: ShapeLike, by: str, *, k: int | None = 5, **options: Unpack[SearchOptions]
    ) -> Classification:
        """The value of the metadata field `by` that the `k` nearest shapes with one support.

        The result has `.label`, `.confidence` from 0 to 1, and the `.hits` that voted. The
        confidence is low if they disagree, or if the query is unlike them all. The options are
        those of `match`.
        """
        if not isinstance(by, str):
            raise ValueError(f"by is the name of a metadata field, not {by!r}")
        return vote(self._match([as_shape(query)], Search.checked(k, **options), by)[0], by)

    def correspond(
        self,
        a: ShapeLike,
        b: ShapeLike,
        *,
        measure: Literal["chance", "ssd"] = "chance",
        mirror: bool = True,
    ) -> "Correspondence":
        """Which parts of `a` match which parts of `b`, by Super's chance probability functions.

        `measure="ssd"` makes the same selection on plain distance. Neither shape need be stored.
        """
        limits = PoseLimits(bool(mirror))
        return self._reference.parts.correspond(
            as_shape(a), as_shape(b), measure=measure, limits=limits
        )

    def distances(self, **options: Unpack[ComparisonOptions]) -> Floats:
        """The square, symmetric matrix of distances, in key order.

        A pair that `max_scale` rules out is at infinity. A matrix too large for the memory is
        refused at once; `neighbors` needs none.
        """
        comparison = Comparison.checked(**options)

        def table(snapshot: Snapshot) -> Floats:
            positions = comparable_positions(snapshot, comparison)
            check_table_fits(len(positions))
            return distance_table(snapshot, positions, comparison)

        return self._store.read(table)

    def neighbors(self, k: int, **options: Unpack[ComparisonOptions]) -> "csr_matrix[np.float64]":
        """The distances to each shape's `k` nearest others, as a sparse matrix in key order.

        As from scikit-learn's `KNeighborsTransformer`, a row holds the shape itself at a stored 0
        and then its neighbours, nearest first. It suits any estimator with `metric="precomputed"`.
        """
        if (count := operator.index(k)) < 1:
            raise ValueError(f"k is at least 1, not {k!r}")
        comparison = Comparison.checked(**options)
        return self._store.read(lambda now: neighbor_matrix(_nodes(now, comparison), count))

    def duplicates(
        self, max_distance: float | None = None, **options: Unpack[ComparisonOptions]
    ) -> list[list[str]]:
        """The keys of each group of shapes that are linked by steps of at most `max_distance`.

        The default finds copies of one outline in any pose. Keys and groups are in order of
        insertion.
        """
        if max_distance is not None and not max_distance >= 0:
            raise ValueError(f"max_distance is at least 0, not {max_distance!r}")
        comparison = Comparison.checked(**options)
        return self._store.read(lambda now: duplicate_groups(_nodes(now, comparison), max_distance))

    def cluster(
        self,
        n_clusters: int | None = None,
        *,
        algorithm: Algorithm = "linkage",
        seed: int = 0,
        **options: Unpack[ComparisonOptions],
    ) -> Clustering:
        """Group the shapes into `n_clusters`, or into as many as they fall into.

        `algorithm="linkage"` is average linkage on the neighbour graph, and needs no `seed`.
        `"temperature"` is the superparamagnetic clustering that Gdalyahu and Weinshall use.
        """
        plan, comparison = Plan.checked(n_clusters, algorithm, seed), Comparison.checked(**options)
        return self._store.read(lambda now: cluster_stored(now, comparison, plan))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a consistent copy to a folder that is new or empty."""
        self._store.save(Path(path).expanduser().absolute())

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = f"{len(self)} shapes" if self._store.catalog.connection.is_open else "closed"
        return f"<ShapeDatabase {repr(str(self.path)) if self.path else 'in memory'}, {state}>"


def _nodes(snapshot: Snapshot, comparison: Comparison) -> StoredNodes:
    return StoredNodes(snapshot, comparable_positions(snapshot, comparison), comparison)


def _many(shapes: Iterable[ShapeLike]) -> Iterable[ShapeLike]:
    if isinstance(shapes, str | os.PathLike):
        raise ValueError(f"expected several shapes, not a path. Use shapekin.read({str(shapes)!r})")
    return shapes


def _usable(shapes: Iterable[Shape | ShapeError]) -> Iterator[Shape]:
    for number, shape in enumerate(shapes):
        if isinstance(shape, Shape):
            yield shape
        elif isinstance(shape.__cause__, FileNotFoundError):
            raise shape.__cause__
        else:
            raise ShapeError(f"query {number}: {shape}") from shape
