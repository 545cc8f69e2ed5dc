"""Running slow Python work, such as decoding, on all cores and a little ahead of its consumer."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread, current_thread, main_thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items started ahead of the consumer, for each thread. Fewer leave cores idle while the consumer
# works or one item is slow; more hold more results in memory.
AHEAD_PER_THREAD = 8
# On Windows, Ctrl-C does not end a wait for another thread. So no single wait is longer than this.
WAIT_SECONDS = 0.1


def thread_count() -> int:
    wanted = os.environ.get("SHAPEKIN_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], is_slow: Callable[[Item], bool]
) -> Iterator[Result]:
    """Like `map`, but the slow items are worked on by other threads. The order is kept.

    The consumer only waits, so it notices Ctrl-C even while a library is deep in one long call.
    """
    threads = thread_count()
    most_pending = AHEAD_PER_THREAD * threads if threads > 1 else 0
    jobs: SimpleQueue[tuple[Future[Result], Item] | None] = SimpleQueue()
    pending: deque[Future[Result]] = deque()
    started = 0
    try:
        for item in items:
            if is_slow(item):
                pending.append(Future())
                jobs.put((pending[-1], item))
                if started < threads:
                    started += 1
                    # Python would wait at exit for the threads of a ThreadPoolExecutor.
                    Thread(None, _work, "shapekin-read", (function, jobs), daemon=True).start()
            elif pending:
                pending.append(Future())
                pending[-1].set_result(function(item))
            else:
                yield function(item)
            while pending and (len(pending) > most_pending or pending[0].done()):
                yield _result_of(pending.popleft())
        while pending:
            yield _result_of(pending.popleft())
    finally:
        for future in pending:
            future.cancel()
        for _ in range(started):
            jobs.put(None)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Run `work` on another thread, which is abandoned at Ctrl-C."""
    if current_thread() is not main_thread():  # No other thread is ever interrupted.
        return work()
    (result,) = map_ahead(lambda call: call(), [work], lambda _: True)
    return result


def _work(
    function: Callable[[Item], Result], jobs: SimpleQueue[tuple[Future[Result], Item] | None]
) -> None:
    for future, item in iter(jobs.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(item))
            except BaseException as error:
                future.set_exception(error)


def _result_of(future: Future[Result]) -> Result:
    while True:
        with suppress(TimeoutError):
            future.exception(WAIT_SECONDS)
            break
    return future.result()
