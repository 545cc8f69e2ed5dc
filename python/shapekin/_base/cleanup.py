"""Cleaning up, even if Ctrl-C falls on the clean-up itself."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def run_then(work: Callable[[], T], clean_up: Callable[[], object]) -> T:
    """Run `work`, and then `clean_up`, which must be harmless to repeat.

    A context manager that is written in Python cannot promise this. KeyboardInterrupt can be raised
    at the end of its `__enter__` or at the start of its `__exit__`, and a lock then stays held.
    Here the first clean-up may be interrupted at any point, and the second one finishes the job.
    """
    try:
        try:
            return work()
        finally:
            clean_up()
    finally:
        clean_up()
