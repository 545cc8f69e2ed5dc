"""A file's attributes as values that JSON can hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def coerced_json(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Mapping):
        return {coerced_json(str(name)): coerced_json(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [coerced_json(member) for member in value]
    if isinstance(value, bytes):
        return value.hex()
    text = str(value)
    # JSON and file names can hold half of a surrogate pair, which no database stores.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
