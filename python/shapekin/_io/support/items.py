"""What a format's reader is given, and what it gives back.

A reader is a module with `read(path, options)`. That yields a `ShapeItem` for each shape, an
`OtherItem` for each item that is no shape, and a `BrokenItem` for each broken one. It raises
`ShapeError` if the whole file is unusable, and `ForeignFileError` if the file is sound but of
another kind. A module may also have `read_one`, which is used where a single shape is expected.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, ParamSpec, TypeAlias

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points, YAxis

Arguments = ParamSpec("Arguments")

# The id of the item that says what was left out of a picture.
LEFT_OUT_ID = "dust"


@dataclass
class ShapeItem:
    """A shape as its file gives it, before it is checked and has a key."""

    contours: Sequence[Points]
    closed: bool = True
    # The file's own name for the item. Items without one are numbered.
    id: str | None = None
    metadata: Metadata = field(default_factory=dict)
    y_axis: YAxis | None = None
    units: str | None = None
    # How to put projected coordinates back on their map. Only the formats of maps look inside it.
    georeference: str | None = None
    # Whether `id` is a key that `write` stored. Such an id follows the "#" even in a file of one
    # shape.
    id_is_key: bool = False


class OtherItem(NamedTuple):
    """A sound item that is no shape, such as a point or a box. It is skipped."""

    id: str | None
    reason: str


class BrokenItem(NamedTuple):
    """An item that cannot be understood. It is an error, unless the user skips errors."""

    id: str | None
    reason: str


class ForeignFileError(ShapeError):
    """A file such as a README: an error if it was asked for by name, but not in a folder."""


Item: TypeAlias = ShapeItem | OtherItem | BrokenItem
Items: TypeAlias = Iterator[Item]


@contextmanager
def library_errors(complaint: str) -> Iterator[None]:
    """Blame the file for whatever a library raises inside the block.

    Libraries raise errors of many types for a damaged file. Put nothing but the library's call in
    the block, so that a bug in shapekin is never reported as a bad file.
    """
    try:
        yield
    except (ImportError, MemoryError, ShapeError):
        raise
    except Exception as error:
        raise ShapeError(f"{complaint} ({str(error) or type(error).__name__})") from error


def parse_item(
    id: object,
    parse: Callable[Arguments, ShapeItem | str],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Item:
    """One item of a file, so that a fault in it does not spoil the other items.

    `parse` returns the shape, or the reason why the item is no shape. It raises `ShapeError` if
    the item is broken. Any other error is a bug in shapekin and is not caught, so `parse` must
    check what it takes from the file. The accessors in `documents` do that for JSON.

    The shape gets `id`, unless `parse` found one inside the item.
    """
    name = None if id is None or id == "" else str(id)
    try:
        result = parse(*args, **kwargs)
    except ShapeError as error:
        return BrokenItem(name, error.message)
    if isinstance(result, str):
        return OtherItem(name, result)
    if result.id is None:
        result.id = name
    return result
