"""A file's attributes as values that JSON can hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from shapekin._base.errors import ShapeError

# The deepest nesting of lists and objects in an attribute. Much more exhausts Python's stack when
# the metadata is copied or stored; real files stay below ten.
MAX_NESTING = 100


def coerced_json(value: Any, depth: int = 0) -> Any:
    """The nearest value in JSON's own types. NaN becomes None, and an unknown type its text."""
    # Every field's name and most values are plain text, so that is tested first.
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, (np.generic, np.ndarray)):
        value = value.tolist()
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth > MAX_NESTING:
        raise ShapeError(f"its attributes are nested deeper than the limit of {MAX_NESTING}")
    if isinstance(value, Mapping):
        return {
            coerced_json(str(name)): coerced_json(member, depth + 1)
            for name, member in value.items()
        }
    if isinstance(value, list | tuple):
        return [coerced_json(member, depth + 1) for member in value]
    if isinstance(value, bytes):
        return value.hex()
    # JSON and file names can hold half of a surrogate pair, which no database stores.
    return str(value).encode(errors="backslashreplace").decode()
