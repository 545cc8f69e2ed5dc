"""The values of a metadata field for every stored shape, kept up to date from commit to commit."""

import copy
import json
import zlib
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from shapekin._base.batches import MAX_BATCH_ITEMS
from shapekin._base.errors import InputError
from shapekin._base.lazy import lazy_property
from shapekin._base.metadata import term_of
from shapekin._base.types import Integers
from shapekin._render.palette import Categories
from shapekin._search.graph.nodes import places_in
from shapekin._store.catalog import StaleSnapshot
from shapekin._store.snapshot import Snapshot

# A key's hash is below this.
HASH_RANGE = 1 << 32
# Fibonacci hashing multiplies by this, which spreads the checksums of similar keys evenly.
HASH_MULTIPLIER = 2654435769


class _Cached(NamedTuple):
    """One field of the shapes in `rows`, as it was when `last_annotated` had this value."""

    last_annotated: int
    rows: Integers
    categories: Categories
    hashes: Integers


class Labels:
    """One field of a snapshot's shapes.

    Attributes
    ----------
    values : list
        The distinct labels, in order. Some may belong only to shapes that have been removed.
    numbers : numpy.ndarray
        For each position, the number of its label among `values`, or -1 if it has none.
    hashes : numpy.ndarray
        For each position, a hash of its key. Samples are drawn by it, so that they stay the same
        when other shapes come and go.
    """

    def __init__(self, snapshot: Snapshot, field: str) -> None:
        cached = _up_to_date(snapshot, field)
        self.field = field
        self.values = cached.categories.values
        self.numbers = np.full(len(snapshot.alive), -1)
        self.numbers[snapshot.alive] = cached.categories.numbers
        self.hashes = np.zeros(len(snapshot.alive), np.int64)
        self.hashes[snapshot.alive] = cached.hashes
        self.is_labelled = self.numbers >= 0
        if not self.is_labelled.any():
            raise InputError(
                f"no stored shape has a value in the metadata field {field!r}. "
                "Store the values with annotate, or name another field"
            )

    def number_of(self, value: Any) -> int:
        try:
            return self._numbers_by_term[term_of(value)]
        except KeyError:  # The shape has been annotated since the labels were read.
            raise StaleSnapshot from None

    @lazy_property
    def _numbers_by_term(self) -> dict[str, int]:
        return {term_of(value): number for number, value in enumerate(self.values)}

    def value(self, number: int) -> Any:
        """A label that the user is free to change."""
        return copy.deepcopy(self.values[number])

    @lazy_property
    def dict_keys(self) -> list[Hashable]:
        """Each label in a form that can be a key of a dict, and that differs from all the others.

        A list becomes a tuple. Python takes True for 1, so if both are labels, the later in order
        becomes its JSON text.
        """
        keys: dict[Hashable, None] = {}
        for value in self.values:
            key = _hashable(value)
            while key in keys:
                key = json.dumps(key)
            keys[key] = None
        return list(keys)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return json.dumps(value) if isinstance(value, dict) else value


def _up_to_date(snapshot: Snapshot, field: str) -> _Cached:
    """Read only the shapes that are new since the last time, unless any have been annotated."""
    by_field: dict[str, _Cached] = snapshot.caches.setdefault(__name__, {})
    last_annotated = snapshot.head.last_annotated
    old = by_field.get(field)
    if old is None or old.last_annotated != last_annotated:
        nothing = np.empty(0, np.int64)
        old = _Cached(last_annotated, nothing, Categories([], nothing), nothing)
    positions = np.flatnonzero(snapshot.alive)
    rows = snapshot.rows[positions]
    sources = places_in(rows, old.rows)
    is_new = sources < 0
    sources[is_new] = len(old.rows) + np.arange(np.count_nonzero(is_new))

    merged = Categories.of(old.categories.values + _values(snapshot, field, positions[is_new]))
    renumbered, new_numbers = np.split(merged.numbers, [len(old.categories.values)])
    # A missing value has the number -1, and so takes the last entry.
    numbers = np.r_[np.append(renumbered, -1)[old.categories.numbers], new_numbers]
    hashes = np.r_[old.hashes, _hashes(snapshot.keys(positions[is_new]))]
    categories = Categories(merged.values, numbers[sources])
    cached = by_field[field] = _Cached(last_annotated, rows, categories, hashes[sources])
    return cached


def _values(snapshot: Snapshot, field: str, positions: Integers) -> list[Any]:
    values = []
    for start in range(0, len(positions), MAX_BATCH_ITEMS):
        batch = snapshot.metadata(positions[start : start + MAX_BATCH_ITEMS])
        values += [metadata.get(field) for metadata in batch]
    return [None if value in ([], {}) else value for value in values]


def _hashes(keys: Sequence[str]) -> Integers:
    return np.array(
        [zlib.crc32(key.encode()) * HASH_MULTIPLIER % HASH_RANGE for key in keys], np.int64
    )
