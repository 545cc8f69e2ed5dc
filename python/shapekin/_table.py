"""Comparing all stored shapes with all."""

import math
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from shapekin._options import Comparison
from shapekin._pose import MIXED_UNITS
from shapekin._progress import progress
from shapekin._store.snapshot import Snapshot
from shapekin._types import Floats, Integers

# Pairs between two chances for Ctrl-C: about a fifth of a second.
PAIRS_PER_STEP = 100_000
# A table may take this share of the memory. Beyond it the process is apt to be killed, hours later.
MAX_MEMORY_SHARE = 0.75
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class TableTooLarge(MemoryError, ValueError):
    """Too many shapes were selected for the memory there is."""


def comparable_positions(snapshot: Snapshot, comparison: Comparison) -> Integers:
    """The shapes that pass `where`, in order of insertion, if each can be compared with each."""
    positions = np.flatnonzero(snapshot.select(comparison.where))
    if len(np.unique(snapshot.closed[positions])) > 1:
        raise ValueError(
            "open and closed shapes cannot be compared all with all. Select one kind with "
            "where=, such as where={'closed': True}, or keep them in separate databases"
        )
    if comparison.limits.max_scale < math.inf and len(np.unique(snapshot.has_units[positions])) > 1:
        raise ValueError(MIXED_UNITS)
    return positions


def check_table_fits(count: int) -> None:
    needed = 8 * count**2
    if needed <= MAX_MEMORY_SHARE * _memory():
        with suppress(MemoryError):
            np.empty(needed, np.uint8)  # untouched, so it costs nothing unless it is refused
            return
    raise TableTooLarge(
        f"the distances between {count:,} shapes take {needed / 1e9:,.1f} GB, which does not fit "
        "in memory. Use neighbors(k) for each shape's nearest, or select fewer with where="
    )


def _memory() -> float:
    """In bytes. Windows does not say, but refuses an array that it could not hold."""
    limit = math.inf
    with suppress(AttributeError):
        limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):  # the file is absent, or holds "max"
        limit = min(limit, int(CONTAINER_LIMIT.read_text()))
    return limit


def distance_table(snapshot: Snapshot, positions: Integers, comparison: Comparison) -> Floats:
    count = len(positions)
    if comparison.method == "syntactic":
        from shapekin import _syntactic

        return _syntactic.distance_table(snapshot.shapes(positions), comparison.limits)
    table, listed, done = np.zeros((count, count)), positions.tolist(), 0
    with progress("Comparing", count * (count - 1) // 2, "pairs") as advance:
        while done < count:
            stop = min(count, done + max(16, PAIRS_PER_STEP // (count - done)))
            snapshot.collection.fill_table(table, listed, (done, stop), comparison.limits)
            advance((stop - done) * (2 * count - done - stop - 1) // 2)
            done = stop
    return table
