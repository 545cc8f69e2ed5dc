"""One transaction on the catalog."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from shapekin._base.errors import InputError
from shapekin._base.messages import Option
from shapekin._base.metadata import checked_json, field_terms, is_unicode
from shapekin._shape.shape import Shape
from shapekin._store.catalog import Catalog, checksum
from shapekin._store.segment_writer import SegmentWriter
from shapekin._store.segments import SegmentFiles, Stamp


class Entry(NamedTuple):
    """A shape with the key and metadata that it is to be stored under."""

    shape: Shape
    key: str | None
    metadata: str = "{}"  # JSON
    terms: Sequence[tuple[str, str]] = ()
    # Shards number their rows in common, so that rows give the order of insertion across them.
    least_row: int = 0

    @classmethod
    def checked(cls, shape: Shape, key: str | None, metadata: Mapping[str, Any] | None) -> "Entry":
        """The given key replaces the shape's own, and the given metadata is laid over its own."""
        if key is None:
            key = shape._key
        if key is not None:
            if not isinstance(key, str):
                raise ValueError(f"a key is a string, not {key!r}. Use str(key)")
            key = str.__str__(key)  # the text itself, even of an enum
            if not is_unicode(key):
                raise ValueError(f"the key {key!r} is not valid Unicode. Give another")
        if metadata is not None and not isinstance(metadata, Mapping):
            raise ValueError(f"metadata is a dict, not {metadata!r}")
        if not (metadata or shape._metadata):
            return cls(shape, key)
        try:
            fields = checked_json({**shape._metadata, **(metadata or {})})
        except RecursionError:
            raise ValueError("metadata holds itself, or is nested too deeply") from None
        if not is_unicode("".join(fields)):
            raise ValueError(f"one of the fields {list(fields)} is not valid Unicode")
        return cls(shape, key, json.dumps(fields), list(field_terms(fields)))


class Transaction:
    """Made once the write has begun. Nothing that readers can see is touched before `commit`.

    Given `files`, it indexes shapes as they are added, so that Ctrl-C can undo all of the work.
    """

    def __init__(self, catalog: Catalog, files: SegmentFiles | None) -> None:
        self._catalog, self._write = catalog, catalog.connection.write
        self._before = catalog.head()
        self._last_row, self._added = self._before.last_row, 0
        self._removed: set[int] = set()
        self.generation, self.token = self._before.generation + 1, int.from_bytes(os.urandom(7))
        start = Stamp(self._last_row, self._last_row, self.generation, self.token)
        self.writer = SegmentWriter(files, start, to_disk=True) if files else None

    def add(self, entries: Sequence[Entry], replace: bool) -> list[str | ValueError]:
        """Each entry's key, or why it was refused."""
        taken = self._latest_rows([entry.key for entry in entries if entry.key is not None])
        fresh = iter(self._new_keys(entries))
        outcomes: list[str | ValueError] = []
        rows, shapes, records, fields = [], [], [], []
        for shape, key, metadata, found_by, least_row in entries:
            if key is None:
                key = next(fresh)
            elif key in taken and not replace:
                taken_message = f"the key {key!r} is taken. Give another key, or pass "
                outcomes.append(InputError(taken_message, Option("replace", True)))
                continue
            elif key in taken:
                self._removed.add(taken[key])
            row = taken[key] = self._last_row = max(self._last_row + 1, least_row)
            record = key, metadata, shape._y_axis, shape._units
            rows.append(row)
            shapes.append(shape)
            records.append((row, *record, checksum(*record, shape._packed)))
            fields += [(*term, row) for term in found_by]
            outcomes.append(key)
        self._added += len(rows)
        if self.writer and rows:
            self.writer.add(rows, shapes)
        outlines = [(row, shape._packed) for row, shape in zip(rows, shapes, strict=True)]
        self._write("INSERT INTO shapes VALUES (?, ?, ?, ?, ?, ?)", records)
        self._write("INSERT INTO outlines VALUES (?, ?)", outlines)
        if fields:
            self._write("INSERT INTO fields VALUES (?, ?, ?)", fields)
        return outcomes

    def _latest_rows(self, keys: Sequence[str]) -> dict[str, int]:
        statement = "SELECT key, row FROM shapes WHERE key IN"
        return dict(sorted(self._catalog.look_up(statement, keys))) if keys else {}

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

    def commit(self) -> None:
        if not (self._added or self._removed):
            return
        if self.writer and self._added:
            self.writer.seal(self._last_row)
        shapes = self._before.shapes + self._added - len(self._removed)
        head = self.generation, self.token, self._last_row, shapes
        with self._catalog.connection.lock:
            for row in sorted(self._removed):
                self._delete(row)
            self._write("INSERT INTO commits VALUES (?, ?, ?, ?)", [head])
            self._catalog.connection.run("COMMIT")

    def _delete(self, row: int) -> None:
        try:
            [(text,)] = self._catalog.look_up("SELECT metadata FROM shapes WHERE row IN", [row])
            fields = [(*term, row) for term in field_terms(json.loads(text))]
        except (ValueError, TypeError, AttributeError):
            raise self._catalog.damaged("some metadata is not as it was written") from None
        self._write("DELETE FROM fields WHERE field = ? AND value = ? AND row = ?", fields)
        self._write("DELETE FROM shapes WHERE row = ?", [(row,)])
        self._write("DELETE FROM outlines WHERE row = ?", [(row,)])
        self._write("INSERT INTO removals VALUES (?, ?)", [(self.generation, row)])
