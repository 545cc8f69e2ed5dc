"""Cutting a long job into batches, which bound its memory and let it show progress."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

# The most items in a batch, and the most bytes. Larger batches take more memory, and SQLite does
# not notice Ctrl-C within one; smaller ones leave threads idle.
MAX_BATCH_ITEMS = 1024
MAX_BATCH_BYTES = 1 << 25
# A timed batch stops growing once the work on it takes this long.
BATCH_SECONDS = 0.1


def sized_batches(items: Iterable[T], bytes_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches that are bounded both in number and in bytes."""
    batch = []
    size = 0
    for item in items:
        batch.append(item)
        size += bytes_of(item)
        if len(batch) == MAX_BATCH_ITEMS or size >= MAX_BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def timed_batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Batches that double in size until the caller's work on one takes `BATCH_SECONDS`."""
    remaining = iter(items)
    size = 2
    while batch := list(islice(remaining, size)):
        start = time.monotonic()
        yield batch
        if time.monotonic() - start < BATCH_SECONDS:
            size = min(2 * size, MAX_BATCH_ITEMS)
