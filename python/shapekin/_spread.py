"""Comparing all shapes of a sharded database with all.

One task runs what a single database would, on all shards joined, and shares out its searches.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from shapekin._errors import DatabaseError
from shapekin._graph.nodes import Nearest, StoredNodes
from shapekin._options import Comparison
from shapekin._store import shard
from shapekin._store.catalog import Head
from shapekin._store.joined import Joined
from shapekin._table import comparable_positions
from shapekin._types import Integers

T = TypeVar("T")

# More even out slow workers, and lose less with one that dies; each opens every shard.
TASKS_PER_WORKER = 4


def with_spread_nodes(
    work: Callable[[StoredNodes], T], folders: list[Path], comparison: Comparison, joined: Joined
) -> T:
    positions = comparable_positions(joined, comparison)
    return work(_SpreadNodes(joined, positions, comparison, folders, joined.heads))


@dataclass(frozen=True)
class _SpreadNodes(StoredNodes):
    folders: list[Path]
    heads: list[Head]

    def all_nearest(self, count: int, max_distance: float = math.inf) -> Nearest:
        from distributed import worker_client

        if self.is_exact:
            return super().all_nearest(count, max_distance)
        search = partial(_nearest, self.heads, self.positions, self.comparison, count, max_distance)
        with worker_client() as client:
            shares = np.array_split(np.arange(len(self)), TASKS_PER_WORKER * len(client.nthreads()))
            tasks = [partial(shard.read_all, self.folders, partial(search, one)) for one in shares]
            parts = client.gather([client.submit(task, pure=False) for task in tasks])
        return Nearest(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest(
    heads: Sequence[Head],
    positions: Integers,
    comparison: Comparison,
    count: int,
    max_distance: float,
    queries: Integers,
    joined: Joined,
) -> Nearest:
    if joined.heads != heads:
        raise DatabaseError(shard.CHANGED)
    return StoredNodes(joined, positions, comparison).nearest(queries, count, max_distance)
