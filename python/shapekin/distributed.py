"""One collection of shapes, spread over a Dask cluster."""

import dataclasses
import hashlib
import operator
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack

import numpy as np

from shapekin._chance import Reference
from shapekin._coerce import as_shape, as_shapes
from shapekin._database import _many, _usable
from shapekin._errors import DatabaseError, check_choice
from shapekin._graph.duplicates import duplicate_groups
from shapekin._graph.neighbors import neighbor_matrix
from shapekin._graph.nodes import StoredNodes
from shapekin._hits import Hit, Hits
from shapekin._ingest import Added, checked_entries, entry_batches
from shapekin._options import Comparison, ComparisonOptions, Search, SearchOptions
from shapekin._search import find_hits
from shapekin._shape import Shape
from shapekin._spread import with_spread_nodes
from shapekin._store import shard
from shapekin._store.catalog import batches
from shapekin._store.change import Entry
from shapekin._store.joined import Joined
from shapekin._store.snapshot import Snapshot
from shapekin._types import OnError, ShapeLike

try:
    from distributed import Client, Future, wait
except ImportError as error:
    raise ImportError(
        'shapekin.distributed needs Dask. Install it: pip install "shapekin[distributed]"'
    ) from error

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

__all__ = ["ShardedDatabase"]

T = TypeVar("T")


class ShardedDatabase:
    """A collection in the folder `path`, which all of the client's workers must see.

    It is created if absent, with `shards` ordinary databases: by default one for each worker.
    The methods take the arguments of `ShapeDatabase`'s, and exact searches give the same results.
    """

    def __init__(
        self, path: str | os.PathLike[str], client: Client, *, shards: int | None = None
    ) -> None:
        if shards is not None and operator.index(shards) < 1:
            raise ValueError(f"shards is at least 1, not {shards!r}")
        self.path = Path(path).expanduser().absolute()
        self._client = client
        client.wait_for_workers(1)
        count = shards or len(client.nthreads())  # type: ignore[no-untyped-call]
        self.shards: list[Path] = self._submit(shard.find_or_make, self.path, count).result()
        if shards not in (None, len(self.shards)):
            raise DatabaseError(
                f"{self.path} has {len(self.shards)} shards. Leave shards= out to use them"
            )
        self._reference = Reference([])

    def _submit(self, task: Callable[..., T], *values: Any, after: Sequence[Any] = ()) -> Future[T]:
        # As arguments of their own, Dask would hash the values and search them for tasks.
        future: Future[T] = self._client.submit(partial(task, *values), *after, pure=False)
        return future

    def _read(self, work: Callable[[Snapshot], T]) -> list[T]:
        return self._gather([self._submit(shard.read, folder, work) for folder in self.shards])

    def _read_all(self, work: Callable[[Joined], T]) -> T:
        future: Future[T] = self._submit(shard.read_all, self.shards, work)
        return self._gather([future])[0]

    def _gather(self, futures: list[Future[T]]) -> list[T]:
        # First, so that no task is still running when an error is raised.
        wait(futures)  # type: ignore[no-untyped-call]
        return list(self._client.gather(futures))  # type: ignore[no-untyped-call]

    def add_many(
        self,
        shapes: Iterable[ShapeLike],
        keys: Iterable[str | None] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | Mapping[str, Any] | None = None,
        *,
        on_error: OnError = "raise",
        replace: bool = False,
    ) -> Added:
        """Each shard stores all of its share of the shapes, or none. After a failure, call again.

        A key that already has this very shape and metadata is left as it is. A shape without a
        key gets one from its content and its place in the call. The cluster's memory holds the
        shapes until they are stored.
        """
        check_choice("on_error", on_error, "raise", "skip")
        added, count = Added(), len(self.shards)
        first = 1 + max(self._gather([self._submit(shard.last_row, one) for one in self.shards]))
        shares: list[list[Future[list[Entry]]]] = [[] for _ in self.shards]
        entries = checked_entries(_many(shapes), keys, metadata, on_error, added.skipped)
        for batch in entry_batches(_keyed(entries, first)):
            added.keys += [str(entry.key) for entry in batch]
            dealt: dict[int, list[Entry]] = {}
            for entry in batch:
                dealt.setdefault(zlib.crc32(str(entry.key).encode()) % count, []).append(entry)
            for number, some in dealt.items():
                # A task and not `scatter`, so that it outlives the worker that holds it.
                shares[number].append(self._submit(list, some))
        writes = [
            self._submit(shard.add, folder, on_error, replace, after=share)
            for folder, share in zip(self.shards, shares, strict=True)
            if share
        ]
        refused = {row: why for some in self._gather(writes) for row, why in some.items()}
        added.skipped += [refused[row] for row in sorted(refused)]
        stored = [key for row, key in enumerate(added.keys, first) if row not in refused]
        added.keys = list(dict.fromkeys(reversed(stored)))[::-1]
        return added

    def match(self, query: ShapeLike, k: int | None = 10, **options: Unpack[SearchOptions]) -> Hits:
        """The `k` stored shapes most like `query`, best first."""
        return self.match_many([as_shape(query)], k, **options)[0]

    def match_many(
        self, queries: Iterable[ShapeLike], k: int | None = 10, **options: Unpack[SearchOptions]
    ) -> list[Hits]:
        """What `match` gives for each query. `rerank` needs one database, and is refused."""
        search, results = Search.checked(k, **options), []
        if search.rerank:
            raise ValueError("rerank=True needs all shapes in one ShapeDatabase. Leave it out")
        for batch in batches(_usable(as_shapes(_many(queries))), lambda one: len(one._packed)):
            try:
                answers = self._read(partial(_answer, batch, search, None))
            except ValueError:  # a shard that holds only one kind may be alone in that
                kinds = set().union(*self._read(operator.attrgetter("kinds")))
                answers = self._read(partial(_answer, batch, search, kinds))
            results += [self._merged(answers, i, query, search) for i, query in enumerate(batch)]
        return results

    def _merged(self, answers: list["_Answer"], i: int, query: Shape, search: Search) -> Hits:
        found = [pair for answer in answers for pair in answer.found[i]]
        found.sort(key=lambda pair: (pair[1].distance, pair[0]))
        hits = [hit for _, hit in found[: search.count]]
        for hit in hits:
            kinds = (True, False) if hit._origin.partial else (query.closed,)
            searched = sum(answer.passing[kind] for answer in answers for kind in kinds)
            hit._origin = dataclasses.replace(
                hit._origin, query=query, searched=searched, reference=self._reference
            )
        return Hits(hits, query)

    def neighbors(self, k: int, **options: Unpack[ComparisonOptions]) -> "csr_matrix[np.float64]":
        """The distances to each shape's `k` nearest others, as a sparse matrix in key order."""
        if (count := operator.index(k)) < 1:
            raise ValueError(f"k is at least 1, not {k!r}")
        return self._relate(partial(neighbor_matrix, count=count), Comparison.checked(**options))

    def duplicates(
        self, max_distance: float | None = None, **options: Unpack[ComparisonOptions]
    ) -> list[list[str]]:
        """The keys of each group of shapes that are linked by steps of at most `max_distance`."""
        if max_distance is not None and not max_distance >= 0:
            raise ValueError(f"max_distance is at least 0, not {max_distance!r}")
        work = partial(duplicate_groups, max_distance=max_distance)
        return self._relate(work, Comparison.checked(**options))

    def _relate(self, work: Callable[[StoredNodes], T], comparison: Comparison) -> T:
        return self._read_all(partial(with_spread_nodes, work, self.shards, comparison))

    def __iter__(self) -> Iterator[str]:
        """The keys in order of insertion."""
        return iter(self._read_all(_keys))

    def __len__(self) -> int:
        return sum(self._read(operator.attrgetter("head.shapes")))

    def __repr__(self) -> str:
        return f"<ShardedDatabase {str(self.path)!r}, {len(self.shards)} shards>"


def _keyed(entries: Iterable[Entry], first_row: int) -> Iterator[Entry]:
    """Each entry with a row, and with a key that is the same if the call is repeated."""
    for number, entry in enumerate(entries):
        key = entry.key
        if key is None:
            content = f"{number} {entry.metadata}".encode() + entry.shape._packed
            key = f"shape-{hashlib.sha256(content).hexdigest()[:20]}"
        yield entry._replace(key=key, least_row=first_row + number)


def _keys(joined: Joined) -> list[str]:
    return joined.keys(joined.rows)


class _Answer(NamedTuple):
    """One shard's hits for each query, with their rows, and its closed and open shapes searched."""

    found: list[list[tuple[int, Hit]]]
    passing: dict[bool, int]


def _answer(
    queries: list[Shape], search: Search, kinds: set[bool] | None, snapshot: Snapshot
) -> _Answer:
    if kinds is not None:
        snapshot.kinds = kinds
    results = find_hits(snapshot, queries, search, Reference([]))
    rows = snapshot.catalog.rows_of([hit.key for hits in results for hit in hits])
    closed = snapshot.closed[snapshot.select(search.comparison.where, search.exclude)]
    return _Answer(
        [[(rows[hit.key], hit) for hit in hits] for hits in results],
        {kind: int(np.count_nonzero(closed == kind)) for kind in (True, False)},
    )
