"""Bringing a database up to date with some files."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from shapekin._base.errors import InputError, Skipped, option_error
from shapekin._base.messages import Message, Option
from shapekin._base.metadata import DIGEST_FIELD, SOURCE_FIELD, checked_where
from shapekin._base.types import Metadata
from shapekin._database.ingest import add_all
from shapekin._io.sequence import ShapeSequence
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.folders import PICTURE_SUFFIXES
from shapekin._shape.shape import Shape
from shapekin._store.store import Store

PREFIX = Option("prefix", function="read")


@dataclass
class Synced:
    """How many shapes `sync` changed in each way, and the items that it passed over."""

    added: int = 0
    replaced: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)


@dataclass
class Sync:
    """A stored shape belongs to the file that its `source` names, and only that file changes it."""

    store: Store
    folder: Path | None
    metadata: Metadata
    assume_moved: bool

    def __post_init__(self) -> None:
        if self.metadata.keys() & {SOURCE_FIELD, DIGEST_FIELD}:
            raise option_error(
                "metadata", "cannot change a shape's source. Choose another name for the field"
            )
        self._tally, self._own_folder = Synced(), self.folder and self.folder.resolve()
        self._sources: dict[str, str] = {}  # of each key met in this run
        self._names: dict[str, str] = {}  # what the keys of each file start with
        self._reread: set[tuple[str, str]] = set()  # sources with stored shapes, and their names
        self._giving: set[str] = set()  # sources that still give some shape
        self._digests: dict[str, str] = {}

    def run(self, sequences: Sequence[ShapeSequence]) -> Synced:
        add_all(self.store, self._changes(sequences), None, None, "raise", replace=True)
        if stale := list(self._stale_keys()):
            with self.store.transaction(index_now=False) as transaction:
                transaction.remove(self.store.catalog.rows_of(stale).values())
        self._tally.removed = len(stale)
        return self._tally

    def _stale_keys(self) -> Iterator[str]:
        """What a file no longer holds. One that is broken or empty loses nothing."""
        maybe_broken = {
            item for item, _ in self._tally.skipped if self._sequence._on_error == "skip"
        }
        for source, name in self._reread:
            for shape in _named(self._stored(source), name) if source in self._giving else ():
                is_met = shape.key in self._sources or shape.key in maybe_broken
                if not is_met and self._is_in_layers(shape):
                    yield str(shape.key)

    def _is_in_layers(self, shape: Shape) -> bool:
        layer = shape.metadata.get("layer")
        return layer is None or self._sequence._options.wants_layer(str(layer))

    def _changes(self, sequences: Sequence[ShapeSequence]) -> Iterator[Shape]:
        for sequence in {sequence._path: sequence for sequence in sequences}.values():
            path, self._sequence = sequence._path, sequence
            shapes = sequence.only(partial(self._must_read, path if path.is_dir() else path.parent))
            yield from filter(None, map(self._change, shapes))
            self._tally.skipped += shapes.skipped

    def _must_read(self, folder: Path, file: Path) -> bool:
        if self._own_folder and file.is_relative_to(self._own_folder):
            return False
        source, name = coerced_json(
            [str(file), self._sequence._prefix + file.relative_to(folder).as_posix()]
        )
        from_source = self._stored(source)
        stored = _named(from_source, name)
        if from_source and not (stored or self._sequence._prefix):
            reason = Message(
                f"it is stored as {from_source[0].key!r}. Use ", PREFIX, " to store it twice"
            )
            self._tally.skipped.append(Skipped(name, reason))
            return False
        # Only pictures are slow to read, and other formats can depend on files beside them.
        if file.suffix.lower() in PICTURE_SUFFIXES and (digest := self._digest(file)):
            if stored and all(shape.metadata.get(DIGEST_FIELD) == digest for shape in stored):
                fresh = [shape for shape in stored if self._claim(str(shape.key), source)]
                self._tally.unchanged += len(fresh)
                return False
            self._digests[source] = digest
        self._names[source] = name
        if stored:
            self._reread.add((source, name))
        return True

    def _stored(self, source: str) -> list[Shape]:
        catalog, [condition] = self.store.catalog, checked_where({"source": source})
        with catalog.reading():
            return catalog.shapes_at(catalog.rows_with(*condition, after=0).tolist())

    def _digest(self, picture: Path) -> str | None:
        """Changes with the file's bytes, and with the way that it is to be read."""
        settings = json.dumps(
            [self._sequence._options.given(), self.metadata], sort_keys=True
        ).encode()
        with suppress(OSError):  # the reader will report it
            if picture.is_file():
                with picture.open("rb") as file:
                    digest = hashlib.file_digest(file, partial(hashlib.sha256, settings))
                return digest.hexdigest()[:32]
        return None

    def _claim(self, key: str, source: str) -> bool:
        """Whether this is the first time that the key is met."""
        if self._sources.get(key, source) != source:
            raise InputError(
                f"{self._sources[key]} and {source} both give the key {key!r}. "
                "Add them one at a time, each with its own ",
                Option("prefix"),
                ". Nothing was added",
            )
        is_new, self._sources[key] = key not in self._sources, source
        return is_new

    def _change(self, shape: Shape) -> Shape | None:
        """What to store for a shape that was read, if anything."""
        key, source = str(shape.key), shape.metadata["source"]
        self._giving.add(source)
        if not self._claim(key, source):
            return None
        metadata = shape.metadata | self.metadata
        if source in self._digests:
            metadata[DIGEST_FIELD] = self._digests[source]
        if not (rows := self.store.catalog.rows_of([key])):
            self._tally.added += 1
            return _with_metadata(shape, metadata)

        [old] = self.store.catalog.shapes_at([rows[key]])
        same_outline = _with_metadata(old, {}) == _with_metadata(shape, {})
        has_moved = old.metadata.get("source") != source
        if has_moved:
            self._check_move(old, source, same_outline)
        if not self._is_in_layers(old):
            raise InputError(
                f"the key {key!r} is taken by a shape of layer {old.metadata['layer']!r}. Use ",
                PREFIX,
                " to add other layers under other keys. Nothing was added",
            )
        if same_outline:
            metadata = old.metadata | metadata  # keep what has been noted about it since
            if metadata == old.metadata:
                self._tally.unchanged += 1
                return None
        self._tally.moved += has_moved and same_outline
        self._tally.replaced += not (has_moved and same_outline)
        return _with_metadata(shape, metadata)

    def _check_move(self, old: Shape, source: str, same_outline: bool) -> None:
        before = old.metadata.get("source")
        is_file = isinstance(before, str) and Path(before).is_absolute()
        is_gone = is_file and not os.path.exists(str(before))  # noqa: PTH110 (it never raises)
        if not (is_gone and (same_outline or self.assume_moved)):
            or_moved = Message(", or ", Option("moved", True), " if it is the same file")
            raise InputError(
                f"the key {old.key!r} is taken by a shape{f' from {before}' if is_file else ''}. ",
                Message("Use ", PREFIX, f" to add {source} under other keys"),
                or_moved if is_gone else "",
                ". Nothing was added",
            )
        if self.assume_moved:  # some shapes in common are too little to remove the others on
            self._reread.add((str(before), self._names[source]))
            self._giving.add(str(before))


def _named(shapes: list[Shape], name: str) -> list[Shape]:
    """Those whose keys were made from this name for their file."""
    return [shape for shape in shapes if f"{shape.key}#".startswith(f"{name}#")]


def _with_metadata(shape: Shape, metadata: Metadata) -> Shape:
    return Shape._restore(shape._packed, shape.key, metadata, shape.y_axis, shape.units)
