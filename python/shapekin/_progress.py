"""A progress bar that appears only on a terminal, and only once a call turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0
BATCH_SECONDS = 0.1
MAX_BATCH = 1024


@contextmanager
def progress(
    action: str, total: int | None, unit: str = "shapes"
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number of further units done."""
    start, done, bar = time.monotonic(), 0, None

    def advance(count: int) -> None:
        nonlocal done, bar
        done += count
        if bar is not None:
            bar.update(count)
        elif time.monotonic() - start > QUIET_SECONDS and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            bar = tqdm(desc=action, total=total, initial=done, unit=f" {unit}", leave=False)
            cleanup.enter_context(bar)

    with ExitStack() as cleanup:
        yield advance


def paced(items: Iterable[T]) -> Iterator[list[T]]:
    """Batches that grow until the work on one takes about as long as a wait for Ctrl-C should."""
    remaining, size = iter(items), 2
    while batch := list(islice(remaining, size)):
        start = time.monotonic()
        yield batch
        if time.monotonic() - start < BATCH_SECONDS:
            size = min(2 * size, MAX_BATCH)
