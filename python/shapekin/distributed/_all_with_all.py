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
from distributed import worker_client

from shapekin._base.errors import DatabaseError
from shapekin._base.types import Integers
from shapekin._search.distance_matrix import comparable_positions
from shapekin._search.graph.nodes import NeighborLists, StoredNodes
from shapekin._search.options import ComparisonOptions
from shapekin._store.catalog import Head
from shapekin.distributed import _shard as shard
from shapekin.distributed._joined import JoinedSnapshot

T = TypeVar("T")

# More tasks even out slow workers and lose less when a worker dies, but each opens every shard.
TASKS_PER_WORKER = 4


def with_distributed_nodes(
    work: Callable[[StoredNodes], T],
    folders: list[Path],
    comparison: ComparisonOptions,
    joined: JoinedSnapshot,
) -> T:
    positions = comparable_positions(joined, comparison)
    return work(_DistributedNodes(joined, positions, comparison, folders, joined.heads))


@dataclass(frozen=True)
class _DistributedNodes(StoredNodes):
    folders: list[Path]
    heads: list[Head]

    def all_nearest(self, count: int, max_distance: float = math.inf) -> NeighborLists:
        if self.is_exact:
            return super().all_nearest(count, max_distance)
        search = partial(_nearest, self.heads, self.positions, self.comparison, count, max_distance)
        with worker_client() as client:
            shares = np.array_split(np.arange(len(self)), TASKS_PER_WORKER * len(client.nthreads()))
            tasks = [partial(shard.read_all, self.folders, partial(search, one)) for one in shares]
            parts = client.gather([client.submit(task, pure=False) for task in tasks])
        return NeighborLists(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest(
    heads: Sequence[Head],
    positions: Integers,
    comparison: ComparisonOptions,
    count: int,
    max_distance: float,
    queries: Integers,
    joined: JoinedSnapshot,
) -> NeighborLists:
    if joined.heads != heads:
        raise DatabaseError(shard.CHANGED)
    return StoredNodes(joined, positions, comparison).nearest(queries, count, max_distance)
