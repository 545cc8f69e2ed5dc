"""One change to the catalog."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from shapekin._base.batches import MAX_BATCH_ITEMS
from shapekin._base.errors import InputError
from shapekin._base.messages import Option
from shapekin._base.metadata import field_terms
from shapekin._base.types import Metadata
from shapekin._store.catalog import Catalog
from shapekin._store.entry import Entry, Provenance, StoredShape, checksum
from shapekin._store.layout import migrate
from shapekin._store.segment_writer import SegmentWriter, check_describable
from shapekin._store.segments import SegmentFiles, Stamp

_INSERT_TERM = "INSERT INTO fields VALUES (?, ?, ?)"
_DELETE_TERM = "DELETE FROM fields WHERE field = ? AND value = ? AND row = ?"
_UPDATE_ROW = "UPDATE shapes SET metadata = ?, provenance = ?, checksum = ? WHERE row = ?"


class Transaction:
    """A write that has begun.

    Other threads read through the same connection. They do not see new rows, because those come
    after the head's last. Changes to existing rows they would see, so those wait for `commit`.

    Given `files`, it indexes shapes as they are added, so that Ctrl-C can undo all of the work.
    """

    def __init__(self, catalog: Catalog, files: SegmentFiles | None) -> None:
        migrate(catalog.connection)
        self._catalog = catalog
        self._write = catalog.connection.write
        self._before = catalog.head()
        self._last_row = self._before.last_row
        self._added = 0
        self._removed: set[int] = set()
        # The values for each statement that annotating needs, in the order in which they run.
        self._annotations: dict[str, list[Sequence[object]]] = defaultdict(list)
        self.generation = self._before.generation + 1
        self.token = int.from_bytes(os.urandom(7))
        start = Stamp(self._last_row, self._last_row, self.generation, self.token)
        self.writer = SegmentWriter(files, start, to_disk=True) if files else None

    def add(self, entries: Sequence[Entry], replace: bool) -> list[str | InputError]:
        """Each entry's key, or why it was refused."""
        keys = [entry.key for entry in entries if entry.key is not None]
        taken = self._catalog.rows_of(keys, committed=False) if keys else {}
        new_keys = iter(self._new_keys(entries))
        outcomes: list[str | InputError] = []
        rows = []
        shapes = []
        records = []
        terms = []
        for shape, key, metadata, own_terms, provenance, least_row in entries:
            if key is None:
                key = next(new_keys)
            elif key in taken and not replace:
                complaint = f"the key {key!r} is taken. Give another key, or pass "
                outcomes.append(InputError(complaint, Option("replace", True)))
                continue
            elif key in taken:
                self._removed.add(taken[key])
            row = taken[key] = self._last_row = max(self._last_row + 1, least_row)
            texts = key, metadata, shape._y_axis, shape._units, shape._georeference, provenance
            rows.append(row)
            shapes.append(shape)
            records.append((row, *texts, checksum(*texts, shape._packed)))
            terms += [(*term, row) for term in own_terms]
            outcomes.append(key)
        if not rows:
            return outcomes
        self._added += len(rows)
        if self.writer:
            self.writer.add(rows, shapes)
        else:
            check_describable(shapes)
        self._write(
            "INSERT INTO shapes (row, key, metadata, y_axis, units, georeference, provenance, "
            "checksum) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            records,
        )
        outlines = [(row, shape._packed) for row, shape in zip(rows, shapes, strict=True)]
        self._write("INSERT INTO outlines VALUES (?, ?)", outlines)
        if terms:
            self._write(_INSERT_TERM, terms)
        return outcomes

    def _new_keys(self, entries: Sequence[Entry]) -> list[str]:
        """A free key for each entry that has none."""
        needed = sum(entry.key is None for entry in entries)
        given = {entry.key for entry in entries}
        keys: list[str] = []
        number = self._last_row + 1
        while len(keys) < needed:
            proposed = [f"shape-{number + i}" for i in range(needed - len(keys))]
            taken = self._catalog.rows_of(proposed, committed=False)
            keys += [key for key in proposed if key not in taken and key not in given]
            number += len(proposed)
        return keys

    def remove(self, rows: Iterable[int]) -> None:
        self._removed.update(rows)

    def annotate(self, stored: StoredShape, changes: Metadata, provenance: Provenance) -> None:
        """Lay checked values over a row's metadata, once. The row keeps its place in the index."""
        row = stored.row
        shape = stored.shape
        old = stored.shape._metadata
        metadata = json.dumps(old | changes)
        origin = provenance.to_json()
        texts = str(shape._key), metadata, shape._y_axis, shape._units, shape._georeference, origin
        replaced = {field: old[field] for field in changes if field in old}
        pending = self._annotations
        pending[_DELETE_TERM] += [(*term, row) for term in field_terms(replaced)]
        pending[_INSERT_TERM] += [(*term, row) for term in field_terms(changes)]
        pending[_UPDATE_ROW].append((metadata, origin, checksum(*texts, shape._packed), row))

    def commit(self) -> None:
        if not (self._added or self._removed or self._annotations):
            return
        if self.writer and self._added:
            self.writer.finish_segment(self._last_row)
        shapes = self._before.shapes + self._added - len(self._removed)
        last_annotated = self.generation if self._annotations else self._before.last_annotated
        head = self.generation, self.token, self._last_row, shapes, last_annotated
        with self._catalog.connection.lock:
            try:
                for statement, records in self._annotations.items():
                    for start in range(0, len(records), MAX_BATCH_ITEMS):
                        self._write(statement, records[start : start + MAX_BATCH_ITEMS])
                for row in sorted(self._removed):
                    self._delete(row)
                self._write("INSERT INTO commits VALUES (?, ?, ?, ?, ?)", [head])
                self._catalog.connection.run("COMMIT")
            finally:
                # Other threads must not get the connection back while a failed change shows.
                self._catalog.connection.end()

    def _delete(self, row: int) -> None:
        [metadata] = self._catalog.metadata_at([row])
        self._write(_DELETE_TERM, [(*term, row) for term in field_terms(metadata)])
        self._write("DELETE FROM shapes WHERE row = ?", [(row,)])
        self._write("DELETE FROM outlines WHERE row = ?", [(row,)])
        self._write("INSERT INTO removals VALUES (?, ?)", [(self.generation, row)])
