"""What `Hits` and `Joins` share: being the results for one query, best first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, Self, TypeVar, overload

from shapekin._shape.shape import Shape

MAX_RESULTS_IN_REPR = 10


class Result(Protocol):
    def _summary(self) -> str: ...


T = TypeVar("T", bound=Result)


class Ranking(Sequence[T]):
    """A sequence of results that knows its query. A slice of it is one of the same kind."""

    def __init__(self, results: Iterable[T], query: Shape) -> None:
        self._results = tuple(results)
        self.query = query

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[T]:
        return iter(self._results)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> T | Self:
        if isinstance(index, slice):
            return type(self)(self._results[index], self.query)
        return self._results[index]

    def __repr__(self) -> str:
        listed = enumerate(self._results[:MAX_RESULTS_IN_REPR], 1)
        lines = [f"<{type(self).__name__}, {len(self)} for {self.query!r}"]
        lines += [f"  {rank}. {result._summary()}" for rank, result in listed]
        if len(self) > MAX_RESULTS_IN_REPR:
            lines.append("  ...")
        return "\n".join(lines) + ">"
