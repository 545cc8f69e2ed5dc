"""An attribute that is computed on first use."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, overload

T = TypeVar("T")


class lazy_property(Generic[T]):
    """Like `functools.cached_property`, but without a lock.

    In Python 3.11 that one holds a lock for the whole class while it computes. A process that is
    forked at that moment inherits the lock, and waits on it for ever. Here, threads that race each
    compute the value, and all get the one that was finished first.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        if instance is None:
            return self
        value: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
