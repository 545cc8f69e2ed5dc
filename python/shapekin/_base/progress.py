"""A progress bar that appears only on a terminal, and only once a call turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# A call that ends sooner than this shows no bar.
QUIET_SECONDS = 1.0


@contextmanager
def progress(
    action: str, total: int | None, unit: str = "shapes"
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number of further units done."""
    start = time.monotonic()
    done = 0
    bar = None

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
