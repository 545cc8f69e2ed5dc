"""Bringing a database up to date with some files.

A stored shape belongs to the file that its `source` names, and only that file changes it. A file's
*name* is what its shapes' keys start with: the prefix, and its path within the folder.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from shapekin._base.errors import InputError, Skipped, option_error
from shapekin._base.filters import checked_where
from shapekin._base.messages import Message, Option
from shapekin._base.metadata import DIGEST_FIELD, SOURCE_FIELD, checked_json
from shapekin._base.types import Metadata
from shapekin._database.attachments import (
    STATABLE,
    attached_fields,
    shared_fields,
    stated_attributes,
)
from shapekin._database.ingest import entry_batches
from shapekin._database.reidentify import reidentify
from shapekin._io.sequence import ShapeSequence
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.folders import has_picture_suffix
from shapekin._shape.shape import Shape
from shapekin._store.catalog import Catalog
from shapekin._store.entry import Entry, Provenance, StoredShape
from shapekin._store.store import Store
from shapekin._store.transaction import Transaction
from shapekin._tracing.options import TRACING_VERSION

USE_PREFIX = Message("Use ", Option("prefix", function="read"))


@dataclass
class Synced:
    """How many keys `sync` changed in each way, and the items that it passed over."""

    added: int = 0
    replaced: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    # For each file that was read and gave shapes, by name, how many it gave.
    shapes_per_file: dict[str, int] = field(default_factory=dict, repr=False)


def sync(
    store: Store,
    own_folder: Path | None,
    sequences: Sequence[ShapeSequence],
    metadata: Metadata,
    moved: bool,
) -> Synced:
    if metadata.keys() & {SOURCE_FIELD, DIGEST_FIELD}:
        raise option_error(
            "metadata", "cannot change a shape's source. Choose another name for the field"
        )
    run = _Run(store.catalog, own_folder and own_folder.resolve(), checked_json(metadata), moved)

    def store_changes(transaction: Transaction) -> None:
        readers = (_SequenceSync(run, sequence) for sequence in sequences)
        for batch in entry_batches(entry for reader in readers for entry in reader.changes()):
            transaction.add(batch, replace=True)
        gone = [row for key, row in run.outdated.items() if key not in run.source_of_key]
        transaction.remove(gone)
        run.report.removed = len(gone)

    store.write(store_changes, index_now=True)
    return run.report


@dataclass
class _Run:
    """What the sequences of one call share."""

    catalog: Catalog
    own_folder: Path | None
    metadata: Metadata
    assume_moved: bool
    report: Synced = field(default_factory=Synced)
    met: set[tuple[str, str]] = field(default_factory=set)  # each file's source and name
    source_of_key: dict[str, str] = field(default_factory=dict)
    # The rows of stored shapes whose files were read again. Those whose keys are not met again go.
    outdated: dict[str, int] = field(default_factory=dict)

    def claim(self, key: str, source: str) -> None:
        if (first := self.source_of_key.setdefault(key, source)) != source:
            raise InputError(
                f"{first} and {source} both give the key {key!r}. ",
                Message("Add them one at a time, each with its own ", Option("prefix")),
                ". Nothing was added",
            )

    def stored_under(self, name: str) -> list[StoredShape]:
        """The shapes whose keys were made from this name. "$" is the character after "#"."""
        rows = [*self.catalog.rows_of([name]).values()]
        return self.catalog.stored_at(rows + self.catalog.rows_between(f"{name}#", f"{name}$"))

    def key_from(self, source: str) -> str | None:
        """The key of some shape that is stored from this file."""
        [condition] = checked_where({SOURCE_FIELD: source})
        rows = self.catalog.rows_with(condition, after=0)[:1].tolist()
        return self.catalog.keys_at(rows)[0] if rows else None


class _SequenceSync:
    """Compares one file or folder with what is stored."""

    def __init__(self, run: _Run, sequence: ShapeSequence) -> None:
        self._run = run
        self._report = run.report
        self._sequence = sequence
        self._options = sequence._options
        self._folder = sequence._path if sequence._path.is_dir() else sequence._path.parent
        self._tracing_options = self._options.given()
        self._stated: dict[str, Any] = {
            name: self._tracing_options.pop(name)
            for name in STATABLE
            if name in self._tracing_options
        }
        # For the source of each file that is being read: its name, and its digest if it has one.
        self._reading: dict[str, tuple[str, str | None]] = {}

    def changes(self) -> Iterator[Entry]:
        """What is to be stored. A file that is broken or empty gives nothing, and loses nothing."""
        shapes = self._sequence.only(self._must_read)
        for source, of_file in groupby(shapes, lambda shape: shape.metadata[SOURCE_FIELD]):
            yield from self._changes_in_file(source, list(of_file))
        self._report.skipped += shapes.skipped
        if self._sequence._on_error == "skip":
            for item, _ in shapes.skipped:  # It may only be broken for now.
                self._run.outdated.pop(item, None)

    def _must_read(self, file: Path) -> bool:
        run = self._run
        prefix = self._sequence._prefix
        source, name = coerced_json([str(file), prefix + file.relative_to(self._folder).as_posix()])
        if (run.own_folder and file.is_relative_to(run.own_folder)) or (source, name) in run.met:
            return False
        run.met.add((source, name))
        stored = [one.shape for one in run.stored_under(name) if _source_of(one) == source]
        if not (stored or prefix) and (key := run.key_from(source)):
            reason = Message(f"it is stored as {key!r}. ", USE_PREFIX, " to store it twice")
            self._report.skipped.append(Skipped(name, reason))
            return False
        # Only pictures are slow to read, and other formats can depend on files beside them.
        digest = self._digest(file) if has_picture_suffix(file) else None
        if digest and stored and all(self._is_current(shape, digest) for shape in stored):
            for shape in stored:
                run.claim(str(shape.key), source)
            self._report.unchanged += len(stored)
            return False
        self._reading[source] = name, digest
        return True

    def _digest(self, picture: Path) -> str | None:
        """A hash that changes with the file's bytes, and with the way that it is to be traced."""
        method = [TRACING_VERSION, self._tracing_options]
        settings = json.dumps(method, sort_keys=True, default=sorted).encode()
        with suppress(OSError):  # The reader will report it.
            if picture.is_file():
                with picture.open("rb") as file:
                    digest = hashlib.file_digest(file, lambda: hashlib.sha256(settings))
                return digest.hexdigest()[:32]
        return None

    def _is_current(self, shape: Shape, digest: str) -> bool:
        fields = self._run.metadata | {DIGEST_FIELD: digest}
        has_fields = shape.metadata | fields == shape.metadata
        return has_fields and all(
            getattr(shape, name) == self._stated[name] for name in self._stated
        )

    def _changes_in_file(self, source: str, fresh: list[Shape]) -> Iterator[Entry]:
        name, digest = self._reading.pop(source)
        self._report.shapes_per_file[name] = len(fresh)
        for shape in fresh:
            self._run.claim(str(shape.key), source)
        under_name = self._run.stored_under(name)
        stored = self._earlier_versions(source, under_name, fresh)
        self._run.outdated |= {str(one.shape.key): one.row for one in stored}
        by_key = {one.shape.key: one for one in stored}
        inherited = self._inherited_fields(source, stored, fresh)
        for shape, fields in zip(fresh, inherited, strict=True):
            old = by_key.get(shape.key)
            stated = stated_attributes(old or stored[0], shape) if stored else {}
            new, provenance = self._merged(shape, digest, fields, stated)
            if self._count_change(old and old.shape, new):
                yield Entry.checked(new, None, None)._replace(provenance=provenance.to_json())

    def _earlier_versions(
        self, source: str, under_name: list[StoredShape], fresh: list[Shape]
    ) -> list[StoredShape]:
        """The stored shapes that this file's shapes succeed. Any other in the way is an error."""
        by_key = {shape.key: shape for shape in fresh}
        versions = []
        for stored in under_name:
            old = stored.shape
            before = _source_of(stored)
            namesake = by_key.get(old.key)
            layer = old.metadata.get("layer")
            is_own = before == source or self._has_moved(stored, namesake, source)
            if is_own and (layer is None or self._options.wants_layer(str(layer))):
                versions.append(stored)
            elif namesake:
                raise InputError(
                    f"the key {old.key!r} is taken by a shape of layer {layer!r}. ",
                    USE_PREFIX,
                    " to add other layers under other keys. Nothing was added",
                )
        return versions

    def _has_moved(self, stored: StoredShape, namesake: Shape | None, source: str) -> bool:
        """Whether a shape of another source is this file's. If not, its key must not be wanted."""
        before = _source_of(stored)
        is_file = isinstance(before, str) and Path(before).is_absolute()
        is_gone = is_file and not os.path.exists(before)  # noqa: PTH110 (it never raises)
        is_same = namesake is not None and namesake._packed == stored.shape._packed
        if is_gone and (is_same or self._run.assume_moved):
            return True
        if namesake is None:
            return False
        or_moved = Message(", or ", Option("moved", True), " if it is the same file")
        raise InputError(
            f"the key {namesake.key!r} is taken by a shape{f' from {before}' if is_file else ''}. ",
            Message(USE_PREFIX, f" to add {source} under other keys", or_moved if is_gone else ""),
            ". Nothing was added",
        )

    def _inherited_fields(
        self, source: str, stored: list[StoredShape], fresh: list[Shape]
    ) -> list[Metadata]:
        """For each of a file's shapes, the fields that the user had attached to it."""
        if not any(attached_fields(one, fresh[0]) for one in stored):
            return [{} for _ in fresh]
        old = [one.shape for one in stored]
        earlier = reidentify(old, fresh, ids_are_stable=not has_picture_suffix(Path(source)))
        unpaired = sorted(set(range(len(stored))) - set(earlier.values()))
        # What was true of all the old shapes is true of those that have taken the place of some.
        shared = shared_fields(stored, fresh[0]) if unpaired else {}
        for number in unpaired:
            fields = attached_fields(stored[number], fresh[0])
            if lost := {name: value for name, value in fields.items() if name not in shared}:
                self._report.skipped.append(
                    Skipped(
                        f"the earlier {old[number].key}",
                        f"none of its file's shapes is clearly it, so none was given {lost}",
                    )
                )
        return [
            attached_fields(stored[earlier[number]], shape) if number in earlier else shared
            for number, shape in enumerate(fresh)
        ]

    def _merged(
        self, shape: Shape, digest: str | None, fields: Metadata, stated: dict[str, Any]
    ) -> tuple[Shape, Provenance]:
        """The shape as read, overlaid with what the user attached before and gives now."""
        read = shape.metadata | ({DIGEST_FIELD: digest} if digest else {})
        fields, stated = fields | self._run.metadata, stated | self._stated
        y_axis, units = stated.get("y_axis", shape.y_axis), stated.get("units", shape.units)
        merged = Shape._restore(
            shape._packed, shape.key, read | fields, y_axis, units, shape._georeference
        )
        return merged, Provenance(list(read), sorted(read.keys() & fields.keys()), sorted(stated))

    def _count_change(self, old: Shape | None, new: Shape) -> bool:
        """Count what happens to a key, and say whether that is anything."""
        if old is None:
            self._report.added += 1
        elif not old._has_geometry_of(new):
            self._report.replaced += 1
        elif old.metadata[SOURCE_FIELD] != new.metadata[SOURCE_FIELD]:
            self._report.moved += 1
        elif _as_text(old.metadata) != _as_text(new.metadata):
            self._report.replaced += 1
        else:
            self._report.unchanged += 1
            return False
        return True


def _source_of(stored: StoredShape) -> Any:
    return stored.shape.metadata.get(SOURCE_FIELD)


def _as_text(metadata: Metadata) -> str:
    """A form in which NaN equals NaN."""
    return json.dumps(metadata, sort_keys=True)
