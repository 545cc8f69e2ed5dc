"""Laying a table of facts over the metadata of stored shapes."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from shapekin._base.batches import timed_batches
from shapekin._base.errors import InputError
from shapekin._base.metadata import DIGEST_FIELD, SOURCE_FIELD
from shapekin._base.progress import progress
from shapekin._base.types import Metadata
from shapekin._io.facts import Fact
from shapekin._render.text import counted, first_few
from shapekin._store.catalog import Catalog
from shapekin._store.entry import StoredShape
from shapekin._store.store import Store
from shapekin._store.transaction import Transaction


@dataclass
class Annotated:
    """The keys that `annotate` found a row for, and the names of the rows that fitted no shape."""

    keys: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        unmatched = f"{counted(len(self.unmatched), 'row')} unmatched"
        return f"<Annotated {counted(len(self.keys), 'shape')}, {unmatched}>"


def annotate(store: Store, facts: list[Fact]) -> Annotated:
    fields_by_name = _combined(facts)

    def apply(transaction: Transaction) -> Annotated:
        fields_by_row, unmatched = _matched(store.catalog, fields_by_name)
        keys = []
        with progress("Annotating", len(fields_by_row)) as advance:
            for rows in timed_batches(sorted(fields_by_row)):
                for stored in store.catalog.stored_at(rows):
                    _lay_over(transaction, stored, fields_by_row[stored.row])
                    keys.append(str(stored.shape.key))
                advance(len(rows))
        return Annotated(keys, unmatched)

    return store.write(apply)


def _combined(facts: list[Fact]) -> dict[str, Metadata]:
    """Each name's fields. Several rows may have one name, as long as they agree."""
    combined: dict[str, Metadata] = {}
    for name, fields in facts:
        if name in combined:
            combined[name] = _agreed(combined[name], fields, name)
        else:
            combined[name] = fields
    return combined


def _agreed(first: Metadata, second: Metadata, name: str) -> Metadata:
    for column in first.keys() & second.keys():
        if first[column] != second[column]:
            raise InputError(
                f"two rows give {name!r} different values of {column!r}: "
                f"{first[column]!r} and {second[column]!r}. Nothing was changed"
            )
    return first | second


def _matched(
    catalog: Catalog, fields_by_name: dict[str, Metadata]
) -> tuple[dict[int, Metadata], list[str]]:
    """The fields for each row of the catalog, and the names that fit nothing."""
    row_of_key = catalog.rows_of(list(fields_by_name))
    others = [name for name in fields_by_name if name not in row_of_key]
    files_by_name = _files_by_name(catalog) if others else {}
    fields_by_row: dict[int, Metadata] = {}
    unmatched = []
    for name in others:
        files = files_by_name.get(name.replace("\\", "/").removeprefix("./"), {})
        if len(files) > 1:
            raise InputError(
                f"the row {name!r} fits {len(files)} files: {first_few(list(files), 3)}. "
                "Give it the folder and the suffix, as the keys have them. Nothing was changed"
            )
        if not files:
            unmatched.append(name)
        for row in next(iter(files.values()), []):
            fields_by_row[row] = _agreed(fields_by_row.get(row, {}), fields_by_name[name], name)
    # A row about one shape overrules a row about its whole file.
    for key, row in row_of_key.items():
        fields_by_row[row] = fields_by_row.get(row, {}) | fields_by_name[key]
    return fields_by_row, unmatched


def _files_by_name(catalog: Catalog) -> dict[str, dict[str, list[int]]]:
    """For each way to name a file, the files that it fits, each with the rows of its shapes."""
    files: dict[tuple[str, str], list[int]] = defaultdict(list)
    for batch in timed_batches(catalog.keys_by_row().items()):
        metadata = catalog.metadata_at([row for row, _ in batch])
        for (row, key), fields in zip(batch, metadata, strict=True):
            files[_file_of(key, fields.get(SOURCE_FIELD))].append(row)
    by_name: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for (source, in_keys), rows in files.items():
        for name in _spellings(source) | _spellings(in_keys):
            by_name[name].setdefault(source, []).extend(rows)
    return by_name


def _file_of(key: str, source: object) -> tuple[str, str]:
    """A shape's file: as its path, and as the shape's key names it."""
    if isinstance(source, str) and os.path.isabs(source):  # noqa: PTH117 (it is much faster)
        path = source.replace(os.sep, "/")
        base_name = path.rpartition("/")[2]
        # The file's own name may have a "#" in it.
        before, found, _ = key.partition(base_name)
        return path, before + found if found else path
    name = key.rpartition("#")[0] or key
    return name, name


def _spellings(path: str) -> set[str]:
    """A path and its last part, each with and without the suffix."""
    names = {path, path.rpartition("/")[2]}
    return names | {os.path.splitext(name)[0] for name in names}  # noqa: PTH122


def _lay_over(transaction: Transaction, stored: StoredShape, fields: Metadata) -> None:
    old = stored.shape.metadata
    changes = {}
    for name, value in fields.items():
        if name in old and type(value) is type(old[name]) and value == old[name]:
            continue
        # `sync` finds a shape's file by these fields, so a column of that name is renamed, as a
        # file's own field is.
        is_reserved = name in (SOURCE_FIELD, DIGEST_FIELD) and _is_from_file(old)
        changes[f"original_{name}" if is_reserved else name] = value
    if changes:
        provenance = stored.provenance
        from_file = provenance.read or (old if SOURCE_FIELD in old else ())
        overridden = {*provenance.overridden, *(changes.keys() & from_file)}
        transaction.annotate(stored, changes, provenance._replace(overridden=sorted(overridden)))


def _is_from_file(metadata: Metadata) -> bool:
    return isinstance(source := metadata.get(SOURCE_FIELD), str) and Path(source).is_absolute()
