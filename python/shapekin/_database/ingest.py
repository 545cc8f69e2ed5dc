"""Adding any iterable of shapes in one transaction."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from shapekin._base.batches import sized_batches
from shapekin._base.errors import InputError, ShapeError, Skipped, message_of
from shapekin._base.progress import progress
from shapekin._base.types import OnError, ShapeLike
from shapekin._io.coerce import as_shapes
from shapekin._io.frames import RowError, is_frame, records_of
from shapekin._io.sequence import ShapeSequence
from shapekin._shape.shape import Shape
from shapekin._store.entry import Entry
from shapekin._store.store import Store
from shapekin._store.transaction import Transaction

if TYPE_CHECKING:
    from pandas import DataFrame

# The metadata of `add_many`: one dict for all shapes, or a dict or a row for each.
ManyMetadata: TypeAlias = (
    "Iterable[Mapping[str, Any] | None] | Mapping[str, Any] | DataFrame | None"
)

T = TypeVar("T")

_MISSING: Any = object()


@dataclass
class Added:
    """The keys that `add_many` stored, in order, and the items that it passed over."""

    keys: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Added {len(self.keys)} shapes, {len(self.skipped)} skipped>"


def add_all(
    store: Store,
    shapes: Iterable[ShapeLike],
    keys: Iterable[str | None] | None,
    metadata: ManyMetadata,
    on_error: OnError,
    replace: bool,
) -> Added:
    added = Added()
    entries = _checked_entries(shapes, keys, metadata, on_error, added.skipped)

    def add_entries(transaction: Transaction) -> None:
        for batch in entry_batches(chain(first, entries)):
            for entry, outcome in zip(batch, transaction.add(batch, replace), strict=True):
                if isinstance(outcome, str):
                    added.keys.append(outcome)
                else:
                    refuse(str(entry.key), outcome, on_error, added.skipped)

    with closing(entries):
        # A generator often starts by forking its workers, which is best done before the write.
        first = list(islice(entries, 1))
        store.write(add_entries, index_now=True)
    if replace:
        added.keys = last_occurrences(added.keys)
    return added


def last_occurrences(keys: list[str]) -> list[str]:
    """Each key once, in the order in which they are stored after replacing one another."""
    return list(dict.fromkeys(reversed(keys)))[::-1]


def entry_batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    return sized_batches(entries, lambda entry: len(entry.shape._packed) + len(entry.metadata))


def _checked_entries(
    shapes: Iterable[ShapeLike], keys: Any, metadata: Any, on_error: OnError, skipped: list[Skipped]
) -> Generator[Entry, None, None]:
    """The items of `add_many` that can be stored. The others raise, or are added to `skipped`."""
    if on_error == "skip" and isinstance(shapes, ShapeSequence):
        shapes = shapes.skipping_errors()  # Otherwise its first bad file would end the loop.
    total = len(shapes) if isinstance(shapes, list | tuple | np.ndarray) else None
    with progress("Adding", total) as advance:
        items = with_keys_and_metadata(as_shapes(shapes), keys, metadata)
        for number, item in enumerate(items):
            if entry := checked_entry(number, *item, on_error, skipped):
                yield entry
            advance(1)
    skipped += getattr(shapes, "skipped", [])  # what `read` passed over


def checked_entry(
    number: int,
    shape: Shape | ShapeError,
    key: Any,
    fields: Any,
    on_error: OnError,
    skipped: list[Skipped],
) -> Entry | None:
    """The entry for the item of this number, unless it raises or is added to `skipped`."""
    try:
        if isinstance(shape, ShapeError):
            raise shape
        return Entry.checked(shape, key, fields)
    except ValueError as error:
        key = getattr(shape, "key", None) if key is None else key
        item = key if isinstance(key, str) else f"item {number}"
        # A frame's row that holds a point or nothing is passed over, as a file's would be.
        is_routine = isinstance(error, RowError) and error.is_routine
        refuse(item, error, "skip" if is_routine else on_error, skipped)
    return None


def refuse(item: str, error: ValueError, on_error: OnError, skipped: list[Skipped]) -> None:
    """Do with an item that cannot be stored what `on_error` asks for."""
    if on_error == "skip":
        skipped.append(Skipped(item, message_of(error)))
    elif isinstance(error.__cause__, FileNotFoundError):
        raise error.__cause__
    else:
        kind = ShapeError if isinstance(error, ShapeError) else InputError
        raise kind(f"{item}: ", message_of(error), ". Nothing was added") from error


def with_keys_and_metadata(
    shapes: Iterable[T], keys: Any, metadata: Any
) -> Iterator[tuple[T, Any, Any]]:
    """Each shape, or whatever stands for it, with its key and its metadata."""
    if isinstance(keys, str):
        raise InputError("keys is a list with one key for each shape, not one string")
    if is_frame(metadata):
        metadata = records_of(metadata)
    one_for_all = metadata is None or isinstance(metadata, Mapping)
    listed = {"keys": keys, "metadata": None if one_for_all else metadata}
    columns = {name: iter(values) for name, values in listed.items() if values is not None}
    for shape in shapes:
        row = {name: next(values, _MISSING) for name, values in columns.items()}
        for name, value in row.items():
            if value is _MISSING:
                raise InputError(f"there are more shapes than {name}. Nothing was added")
        yield shape, row.get("keys"), row.get("metadata", metadata)
    for name, values in columns.items():
        if next(values, _MISSING) is not _MISSING:
            raise InputError(f"there are more {name} than shapes. Nothing was added")
