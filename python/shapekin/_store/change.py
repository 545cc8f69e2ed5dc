"""One transaction on the catalog."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from shapekin._shape import Shape
from shapekin._store.catalog import Catalog, Head, checksum
from shapekin._store.metadata import plain, terms
from shapekin._types import Metadata


class Entry(NamedTuple):
    """A shape with the key and metadata that it is to be stored under."""

    shape: Shape
    key: str | None
    metadata: Metadata

    @classmethod
    def checked(cls, shape: Shape, key: str | None, metadata: Mapping[str, Any] | None) -> "Entry":
        """The given key replaces the shape's own, and the given metadata is laid over its own."""
        if key is None:
            key = shape._key
        elif not isinstance(key, str):
            raise ValueError(f"a key is a string, not {key!r}. Use str(key)")
        if metadata is not None and not isinstance(metadata, Mapping):
            raise ValueError(f"metadata is a dict, not {metadata!r}")
        fields = (
            plain({**shape._metadata, **(metadata or {})}) if metadata or shape._metadata else {}
        )
        try:
            "".join([key or "", *fields]).encode()
        except UnicodeEncodeError:
            raise ValueError(f"the key {key!r}, or a field's name, is not valid Unicode") from None
        return cls(shape, None if key is None else str(key), fields)


class Change:
    """Used inside `Connection.writing`. Nothing that readers can see is touched before `finish`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.before = catalog.head()
        self._last_row = self.before.last_row
        self._removed: set[int] = set()

    def add(self, entries: Sequence[Entry], replace: bool) -> list[str | ValueError]:
        """Each entry's key, or why it was refused."""
        taken = self._latest_rows([entry.key for entry in entries if entry.key is not None])
        fresh = iter(self._new_keys(entries))
        outcomes: list[str | ValueError] = []
        shapes, outlines, fields = [], [], []
        for shape, key, metadata in entries:
            if key is None:
                key = next(fresh)
            elif key in taken and not replace:
                advice = "Give another key, or pass replace=True"
                outcomes.append(ValueError(f"the key {key!r} is taken. {advice}"))
                continue
            elif key in taken:
                self._removed.add(taken[key])
            row = taken[key] = self._last_row = self._last_row + 1
            record = key, json.dumps(metadata) if metadata else "{}", shape._y_axis, shape._units
            shapes.append((row, *record, checksum(*record, shape._packed)))
            outlines.append((row, shape._packed))
            fields += [(*term, row) for term in terms(metadata)]
            outcomes.append(key)
        with self._catalog.connection.locked() as sql:
            sql.executemany("INSERT INTO shapes VALUES (?, ?, ?, ?, ?, ?)", shapes)
            sql.executemany("INSERT INTO outlines VALUES (?, ?)", outlines)
            sql.executemany("INSERT INTO fields VALUES (?, ?, ?)", fields)
        return outcomes

    def _latest_rows(self, keys: Sequence[str]) -> dict[str, int]:
        return dict(sorted(self._catalog.look_up("SELECT key, row FROM shapes WHERE key IN", keys)))

    def _new_keys(self, entries: Sequence[Entry]) -> list[str]:
        needed, given = sum(entry.key is None for entry in entries), {e.key for e in entries}
        keys: list[str] = []
        number = self._last_row + 1
        while len(keys) < needed:
            proposed = [f"shape-{number + i}" for i in range(needed - len(keys))]
            taken = self._latest_rows(proposed)
            keys += [key for key in proposed if key not in taken and key not in given]
            number += len(proposed)
        return keys

    def remove(self, rows: Iterable[int]) -> None:
        self._removed.update(rows)

    def finish(self) -> Head:
        """Write the removals and the new head. The caller holds the connection until it commits."""
        sql, rows = self._catalog.connection.sql, sorted(self._removed)
        before, added = self.before, self._last_row - self.before.last_row
        token = int.from_bytes(os.urandom(7))
        head = Head(before.generation + 1, token, self._last_row, before.shapes + added - len(rows))
        for row, text in self._catalog.look_up(
            "SELECT row, metadata FROM shapes WHERE row IN", rows
        ):
            try:
                fields = [(*term, row) for term in terms(json.loads(text))]
            except (ValueError, AttributeError):
                raise self._catalog.damaged("some metadata is not as it was written") from None
            sql.executemany("DELETE FROM fields WHERE field = ? AND value = ? AND row = ?", fields)
        self._catalog.look_up("DELETE FROM shapes WHERE row IN", rows)
        self._catalog.look_up("DELETE FROM outlines WHERE row IN", rows)
        sql.executemany("INSERT INTO removals VALUES (?, ?)", [(head.generation, r) for r in rows])
        sql.execute("INSERT INTO commits VALUES (?, ?, ?, ?)", head)
        return head
