"""The square matrix of distances between stored shapes."""

import math
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from shapekin._base.errors import InputError
from shapekin._base.messages import Option
from shapekin._base.progress import progress
from shapekin._base.types import Floats, Integers
from shapekin._pairwise.syntactic_distances import syntactic_matrix
from shapekin._search.options import ComparisonOptions
from shapekin._shape.pose import mixed_units_error
from shapekin._store.snapshot import Snapshot

# Pairs compared in one call to Rust, which takes about a fifth of a second. More stall the
# progress bar.
PAIRS_PER_STEP = 100_000
# The rows of one call are shared out among the threads, so fewer would leave some idle.
MIN_ROWS_PER_STEP = 16
# A matrix may take this share of the memory. Beyond it the process is apt to be killed, hours
# later.
MAX_MEMORY_SHARE = 0.75
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class MatrixTooLargeError(InputError, MemoryError):
    """Too many shapes were selected for the memory there is."""


def comparable_positions(snapshot: Snapshot, comparison: ComparisonOptions) -> Integers:
    """The shapes that pass `where`, in order of insertion, if each can be compared with each."""
    positions = np.flatnonzero(snapshot.select(comparison.where))
    snapshot.confirm(comparison.where, positions)
    if len(np.unique(snapshot.closed[positions])) > 1:
        raise InputError(
            "open and closed shapes cannot be compared all with all. Select one kind with ",
            Option("where", {"closed": True}),
            ", or keep them in separate databases",
        )
    if comparison.limits.max_scale < math.inf and len(np.unique(snapshot.has_units[positions])) > 1:
        raise mixed_units_error(snapshot.shapes(positions[~snapshot.has_units[positions]][:1])[0])
    return positions


def check_matrix_fits(count: int) -> None:
    needed = 8 * count**2
    if needed <= MAX_MEMORY_SHARE * _memory():
        with suppress(MemoryError):
            np.empty(needed, np.uint8)  # Memory that is never touched costs nothing.
            return
    raise MatrixTooLargeError(
        f"the distances between {count:,} shapes take {needed / 1e9:,.1f} GB, which does not fit "
        "in memory. Use neighbors(k) for each shape's nearest, or select fewer with ",
        Option("where"),
    )


def _memory() -> float:
    """The memory in bytes. Windows does not say, but refuses an array that it could not hold."""
    limit = math.inf
    with suppress(AttributeError):
        limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):  # the file is absent, or holds "max"
        limit = min(limit, int(CONTAINER_LIMIT.read_text()))
    return limit


def distance_matrix(
    snapshot: Snapshot, positions: Integers, comparison: ComparisonOptions
) -> Floats:
    count = len(positions)
    if comparison.method == "syntactic":
        return syntactic_matrix(snapshot.shapes(positions), comparison.limits)
    matrix = np.zeros((count, count))
    listed = positions.tolist()
    done = 0
    with progress("Comparing", count * (count - 1) // 2, "pairs") as advance:
        while done < count:
            stop = min(count, done + max(MIN_ROWS_PER_STEP, PAIRS_PER_STEP // (count - done)))
            snapshot.collection.fill_matrix(matrix, listed, (done, stop), comparison.limits)
            advance((stop - done) * (2 * count - done - stop - 1) // 2)
            done = stop
    return matrix
