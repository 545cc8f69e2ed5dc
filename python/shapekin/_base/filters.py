"""The option `where`: conditions on metadata, checked once."""

import json
import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from shapekin._base.errors import InputError, option_error
from shapekin._base.metadata import SCALARS, checked_json, field_terms, is_unicode, term_of
from shapekin._base.types import Metadata

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Condition(NamedTuple):
    """A field passes if it has one of the `terms`, or a number in one of the `ranges`."""

    field: str
    terms: tuple[str, ...]
    ranges: tuple[
        tuple[float, float], ...
    ] = ()  # each from its first end up to, not at, its second

    def accepts_term(self, term: str) -> bool:
        if term in self.terms:
            return True
        number = self._number_of(json.loads(term)) if self.ranges else math.nan
        return any(low <= number < high for low, high in self.ranges)

    def accepts(self, metadata: Metadata) -> bool:
        own = {self.field: metadata[self.field]} if self.field in metadata else {}
        return any(self.accepts_term(term) for _, term in field_terms(own))

    def _number_of(self, value: object) -> float:
        """The value as a number, even if a table stored it as text. Otherwise NaN."""
        if isinstance(value, str):
            text = value.strip()
            if _THOUSANDS_OR_DECIMAL.fullmatch(text):
                raise InputError(
                    f"the field {self.field!r} holds the text {value!r}, whose comma may mark "
                    "thousands or decimals. Store the field as numbers with annotate"
                )
            return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
        return value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan


# A shape passes a filter if it meets every condition.
Where: TypeAlias = tuple[Condition, ...]


def checked_where(where: Mapping[str, Any] | None) -> Where:
    if where is None:
        return ()
    if not isinstance(where, Mapping):
        raise option_error("where", f'is a dict, such as {{"site": "A"}}, not {where!r}')
    return tuple(_checked_condition(field, wanted) for field, wanted in where.items())


def _checked_condition(field: object, wanted: Any) -> Condition:
    if not (isinstance(field, str) and is_unicode(field)):
        raise option_error("where", f"takes fields that are strings, not {field!r}")
    is_list = isinstance(wanted, list | tuple | set | frozenset | range) or np.ndim(wanted) == 1
    choices = list(wanted) if is_list else [wanted]
    values = [checked_json(choice) for choice in choices if not isinstance(choice, slice)]
    if not all(isinstance(value, SCALARS) for value in values):
        raise option_error(
            "where", f"takes a value, a slice or a list of them for a field, not {wanted!r}"
        )
    ranges = tuple(_checked_range(choice) for choice in choices if isinstance(choice, slice))
    return Condition(field, tuple(map(term_of, values)), ranges)


def _checked_range(span: "slice[Any, Any, Any]") -> tuple[float, float]:
    low = -math.inf if span.start is None else span.start
    high = math.inf if span.stop is None else span.stop
    are_numbers = all(isinstance(end, Real) and not isinstance(end, bool) for end in (low, high))
    if span.step is not None or not (are_numbers and low <= high):
        raise option_error(
            "where", f"takes a range from a lower number to a higher one, with no step, not {span}"
        )
    return checked_json(low), checked_json(high)
