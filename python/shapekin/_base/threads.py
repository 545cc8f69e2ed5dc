"""Running slow Python work, such as decoding, on all cores and a little ahead of its consumer."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items started ahead of the consumer, for each thread. Fewer leave cores idle while the consumer
# works or one item is slow; more hold more results in memory.
AHEAD_PER_THREAD = 8


def thread_count() -> int:
    wanted = os.environ.get("SHAPEKIN_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], is_slow: Callable[[Item], bool]
) -> Iterator[Result]:
    """Like `map`, but the slow items are worked on by other threads. The order is kept."""
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads, "shapekin-read")
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            if is_slow(item):
                pending.append(pool.submit(function, item))
            elif pending:
                pending.append(Future())
                pending[-1].set_result(function(item))
            else:
                yield function(item)
            while pending and (len(pending) > AHEAD_PER_THREAD * threads or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
