"""JSON documents, and accessors that check each value as it is taken from one.

A document can hold anything anywhere. Each accessor gives the type that it names or raises
`ShapeError`, so a reader never has to catch a `TypeError` or `KeyError`, which could be its own
bug. A member that is null counts as absent. `what` names a value for the message.
"""

import json
import reprlib
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Floats, Points
from shapekin._io.support.curves import LARGEST_NUMBER

JsonObject: TypeAlias = Mapping[str, Any]


def parse_json(text: str, what: str = "it") -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise ShapeError(f"{what} is nested too deeply to be read as JSON") from None
    except ValueError as error:
        raise ShapeError(f"{what} is not valid JSON: {error}") from None


def first_record(document: object) -> object:
    """The first of a list of records, or the only one, by which a format is recognised."""
    return document[0] if isinstance(document, list) and document else document


def as_object(value: object, what: str) -> JsonObject:
    if not isinstance(value, dict):
        raise _mismatch(what, "a JSON object", value)
    return value


def as_numbers(value: object, what: str) -> Floats:
    """A list of finite numbers, or a list of such lists that are all of one length."""
    if not isinstance(value, list):
        raise _mismatch(what, "a list of numbers", value)
    try:
        numbers = np.array(value, np.float64)
    except (OverflowError, TypeError, ValueError):
        raise _mismatch(what, "a list of numbers", value) from None
    if numbers.size and not np.abs(numbers).max() < LARGEST_NUMBER:
        raise ShapeError(f"{what} holds null, NaN, infinity or a number beyond {LARGEST_NUMBER:g}")
    return numbers


def as_pairs(value: object, what: str) -> Points:
    """Points that are written as [[x, y], [x, y], ...] or as [x, y, x, y, ...]."""
    numbers = as_numbers(value, what)
    if numbers.ndim > 1 and numbers.size and numbers.shape[-1] != 2:
        raise _mismatch(what, "a list of x, y pairs", value)
    if numbers.size % 2:
        raise ShapeError(f"{what} has an odd number of coordinates")
    return numbers.reshape(-1, 2)


def object_at(parent: JsonObject, name: str) -> JsonObject:
    """A member that is an object. An absent one is empty."""
    value = parent.get(name)
    # Some tools write an empty object as an empty list.
    return {} if value is None or value == [] else as_object(value, repr(name))


def list_at(parent: JsonObject, name: str) -> list[Any]:
    """A member that is a list. An absent one is empty."""
    value = parent.get(name)
    if value is None:
        return []
    if not isinstance(value, list):
        raise _mismatch(repr(name), "a list", value)
    return value


def objects_at(parent: JsonObject, name: str) -> list[JsonObject]:
    """A member that is a list of objects. An absent one is empty."""
    return [as_object(value, f"each of {name!r}") for value in list_at(parent, name)]


def text_at(parent: JsonObject, name: str) -> str:
    """A member that is a name or an id, which may be written as a number. An absent one is ""."""
    value = parent.get(name)
    if isinstance(value, dict | list):
        raise _mismatch(repr(name), "text or a number", value)
    # A table with gaps turns its ids into floats, and 7.0 must still find 7.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def number_at(parent: JsonObject, name: str, default: float | None = None) -> float:
    """A member that is a finite number, or one written as text. It is needed without a default."""
    value = parent.get(name)
    if value is None and default is not None:
        return default
    try:
        number = float(value)  # type: ignore[arg-type]
    except (OverflowError, TypeError, ValueError):
        raise _mismatch(repr(name), "a number", value) from None
    if not abs(number) < LARGEST_NUMBER:
        raise _mismatch(repr(name), f"a number below {LARGEST_NUMBER:g}", value)
    return number


def _mismatch(what: str, expected: str, value: object) -> ShapeError:
    found = "is missing" if value is None else f"is {reprlib.repr(value)}"
    return ShapeError(f"{what} should be {expected}, but {found}")
