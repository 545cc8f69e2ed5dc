"""What goes wrong, and what was passed over."""

from typing import NamedTuple


class ShapeError(ValueError):
    """A shape or file that cannot be used."""

    __module__ = "shapekin"


class DatabaseError(Exception):
    """A store that cannot be opened or written."""

    __module__ = "shapekin"


class Skipped(NamedTuple):
    """A file or item that gave no shape, and why."""

    item: str
    reason: str


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        allowed = " or ".join(repr(choice) for choice in choices)
        raise ValueError(f"{name} must be {allowed}, not {value!r}")
