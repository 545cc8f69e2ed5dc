"""A user's options for a comparison or a search, checked once."""

import math
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack

from shapekin._errors import check_choice
from shapekin._pose import PoseLimits
from shapekin._store.metadata import Where, checked_where
from shapekin._types import Flags

Method: TypeAlias = Literal["context", "syntactic"]


class ComparisonOptions(TypedDict, total=False):
    """The keyword options of every comparison; `ShapeDatabase` explains them."""

    mirror: bool
    method: Method
    where: Mapping[str, Any] | None
    max_rotation: float | None
    max_scale: float | None


class SearchOptions(ComparisonOptions, total=False):
    """The keyword options of a search; `ShapeDatabase.match` explains them."""

    partial: bool | None
    rerank: bool
    exact: bool
    max_distance: float | None
    exclude: Iterable[str]


def _refuse_unknown(options: Mapping[str, Any], known: Iterable[str]) -> None:
    if unknown := options.keys() - known:
        raise TypeError(
            f"unknown option {min(unknown)!r}. The options are {', '.join(sorted(known))}"
        )


@dataclass(frozen=True)
class Comparison:
    method: Method
    where: Where
    limits: PoseLimits

    @classmethod
    def checked(cls, **options: Unpack[ComparisonOptions]) -> "Comparison":
        _refuse_unknown(options, ComparisonOptions.__optional_keys__)
        method = options.get("method", "context")
        check_choice("method", method, "context", "syntactic")
        limits = PoseLimits.checked(
            options.get("mirror", True), options.get("max_rotation"), options.get("max_scale")
        )
        return cls(method, checked_where(options.get("where")), limits)


@dataclass(frozen=True)
class Search:
    comparison: Comparison
    count: int | None
    partial: bool | None
    rerank: bool
    exact: bool
    max_distance: float
    exclude: tuple[str, ...]

    @classmethod
    def checked(cls, k: int | None, **options: Unpack[SearchOptions]) -> "Search":
        _refuse_unknown(options, SearchOptions.__optional_keys__)
        if k is not None and operator.index(k) < 1:
            raise ValueError(f"k is at least 1, or None for every shape, not {k!r}")
        partial, max_distance = options.pop("partial", None), options.pop("max_distance", None)
        check_choice("partial", partial, True, False, None)
        if max_distance is not None and not max_distance >= 0:
            raise ValueError(f"max_distance is at least 0, not {max_distance!r}")
        exclude = options.pop("exclude", ())
        exclude = (exclude,) if isinstance(exclude, str) else tuple(exclude)
        if not all(isinstance(key, str) for key in exclude):
            raise ValueError("exclude takes keys, which are strings")
        rerank, exact = bool(options.pop("rerank", False)), bool(options.pop("exact", False))
        return cls(
            Comparison.checked(**options),  # type: ignore[misc]  # the search's own are popped
            count=None if k is None else operator.index(k),
            partial=partial,
            rerank=rerank,
            # "Every shape that close" cannot rest on a shortlist.
            exact=exact or k is None,
            max_distance=math.inf if max_distance is None else float(max_distance),
            exclude=exclude,
        )


class Request(NamedTuple):
    """What Rust is to find. It reads the fields by position."""

    wanted: int
    max_distance: float
    exact: bool
    limits: PoseLimits
    allowed: Flags
