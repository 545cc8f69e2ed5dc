"""Reading the catalog: keys, metadata and exact points, by row.

A row's key and points never change, and its number is never used again. Rows after the head's last
belong to a write in progress, and are not seen.

SQLite does not notice a flipped bit. So a shape is tested against its checksum, and a key must be
the same in the table and in the table's index.
"""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

import numpy as np

from shapekin._base.batches import sized_batches
from shapekin._base.errors import DatabaseError
from shapekin._base.filters import Condition
from shapekin._base.metadata import is_unicode
from shapekin._base.types import Integers, Metadata
from shapekin._shape.shape import Shape
from shapekin._store.connection import Connection
from shapekin._store.entry import Provenance, StoredShape, checksum

T = TypeVar("T")

# The values in one `IN (...)`, which is well under SQLite's limit.
LOOKUP_SIZE = 500

# `shapes.*` has fewer columns in a catalog of an earlier format.
_SELECT_SHAPES = "SELECT points, shapes.* FROM shapes LEFT JOIN outlines USING (row)"
# Rows by way of the index of keys, with each key as the index has it and as the table has it.
_SELECT_BY_KEY = (
    "SELECT listed.row, listed.key, (SELECT key FROM shapes WHERE row = listed.row) "
    "FROM shapes AS listed INDEXED BY shapes_by_key"
)
# The same by way of the table.
_SELECT_KEYS = (
    "SELECT row, key, (SELECT key FROM shapes AS listed INDEXED BY shapes_by_key "
    "WHERE listed.key = shapes.key AND listed.row = shapes.row) FROM shapes NOT INDEXED"
)
_COMMITTED = "row <= (SELECT last_row FROM commits ORDER BY generation DESC LIMIT 1)"


class Head(NamedTuple):
    """The state after a commit."""

    generation: int
    token: int  # is random, and tells apart copies of a database that were changed separately
    last_row: int
    shapes: int
    last_annotated: int = 0  # the latest generation that changed the metadata of existing rows


class StaleSnapshot(Exception):
    """A shape that a search found has been removed or annotated since the search began."""


class Catalog:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.in_one_commit = connection.in_one_commit
        self._all = connection.run
        self.uuid: bytes = self._only("SELECT uuid FROM identity")[0]

    def _only(self, statement: str) -> Any:
        for record in self._all(statement):
            return record
        raise self.damaged("a table is empty")

    def damaged(self, fault: str) -> DatabaseError:
        return DatabaseError(f"{self.connection.name} is damaged: {fault}. Restore it from a copy")

    def _look_up(self, statement: str, values: Sequence[object], *first: object) -> list[Any]:
        """Run a statement that ends in IN, for any number of values."""
        if len(values) <= LOOKUP_SIZE:
            return self._all(f"{statement} ({','.join('?' * len(values))})", *first, *values)
        return self.in_one_commit(
            lambda: [
                record
                for start in range(0, len(values), LOOKUP_SIZE)
                for record in self._look_up(statement, values[start : start + LOOKUP_SIZE], *first)
            ]
        )

    def head(self) -> Head:
        return Head(*self._only("SELECT * FROM commits ORDER BY generation DESC LIMIT 1"))

    def has_commit(self, generation: int, token: int) -> bool:
        return self._all("SELECT token FROM commits WHERE generation = ?", generation) == [(token,)]

    def reference(self) -> list[bytes]:
        records = self._all("SELECT points, checksum FROM reference ORDER BY position")
        if not all(isinstance(data, bytes) and zlib.crc32(data) == crc for data, crc in records):
            raise self.damaged("the reference set is not as it was written")
        return [points for points, _ in records]

    def keys_by_row(self) -> dict[int, str]:
        return self._agreed(self._all(f"{_SELECT_KEYS} WHERE {_COMMITTED} ORDER BY row"))

    def keys_at(self, rows: Sequence[int]) -> list[str]:
        return _in_order(self._agreed(self._look_up(f"{_SELECT_KEYS} WHERE row IN", rows)), rows)

    def rows_of(self, keys: Sequence[str], committed: bool = True) -> dict[str, int]:
        """The row of each of these keys that is stored or, if not `committed`, being stored."""
        statement = f"{_SELECT_BY_KEY} WHERE {_COMMITTED if committed else 'TRUE'} AND key IN"
        found = self._agreed(self._look_up(statement, [key for key in keys if is_unicode(key)]))
        # A write that replaces a key holds both of its rows until it commits.
        return {found[row]: row for row in sorted(found)}

    def rows_between(self, first_key: str, end_key: str) -> list[int]:
        """The rows of the keys that sort from `first_key` up to, but not including, `end_key`."""
        statement = f"{_SELECT_BY_KEY} WHERE {_COMMITTED} AND key >= ? AND key < ?"
        return sorted(self._agreed(self._all(statement, first_key, end_key)))

    def _agreed(self, records: list[tuple[int, str, str | None]]) -> dict[int, str]:
        """The key of each row, given both of its copies."""
        for _, key, other_copy in records:
            if key != other_copy:
                raise self.damaged(f"the key {key!r} is not as it was written")
        return {row: key for row, key, _ in records}

    def shapes_at(self, rows: Sequence[int]) -> list[Shape]:
        return [self._shape(*record) for record in self._records_at(rows)]

    def stored_at(self, rows: Sequence[int]) -> list[StoredShape]:
        return [
            StoredShape(row, self._shape(*record), Provenance.from_json(*record[8:] or [None]))
            for row, record in zip(rows, self._records_at(rows), strict=True)
        ]

    def _records_at(self, rows: Sequence[int]) -> list[Any]:
        records = self._look_up(f"{_SELECT_SHAPES} WHERE row IN", rows)
        return _in_order({record[1]: record for record in records}, rows)

    def shapes_after(self, row: int, last: int) -> list[tuple[int, Shape]]:
        """The next batch of rows and their shapes, up to the row `last`."""

        def fetch(sql: sqlite3.Connection) -> list[tuple[int, Shape]]:
            statement = f"{_SELECT_SHAPES} WHERE row > ? AND row <= ? ORDER BY row"
            with closing(sql.execute(statement, (row, last))) as records:
                shapes = ((record[1], self._shape(*record)) for record in records)
                return next(sized_batches(shapes, lambda pair: len(pair[1]._packed)), [])

        return self.connection.use(fetch) or []

    def _shape(
        self,
        points: bytes,
        _row: int,
        key: str,
        metadata: str,
        y_axis: Any,
        units: Any,
        stored_checksum: int,
        georeference: str | None = None,
        provenance: str | None = None,
    ) -> Shape:
        texts = key, metadata, y_axis, units, georeference, provenance
        if not isinstance(points, bytes) or stored_checksum != checksum(*texts, points):
            raise self.damaged(f"the shape {key!r} is not as it was written")
        fields = {} if metadata == "{}" else json.loads(metadata)
        return Shape._restore(points, key, fields, y_axis, units, georeference)

    def metadata_at(self, rows: Sequence[int]) -> list[Metadata]:
        """The metadata alone, which is quicker to read than the shapes but has no checksum."""
        texts = dict(self._look_up("SELECT row, metadata FROM shapes WHERE row IN", rows))
        try:
            return [dict(json.loads(text)) for text in _in_order(texts, rows)]
        except (TypeError, ValueError):
            raise self.damaged("some metadata is not as it was written") from None

    def removed_since(self, generation: int) -> Integers:
        statement = "SELECT group_concat(row) FROM removals WHERE generation > ?"
        return _integers(self._all(statement, generation))

    def rows_with(self, wanted: Condition | str, after: int) -> Integers:
        """The rows after `after` that meet a condition, or that have any value in a named field."""
        statement = "SELECT group_concat(row) FROM fields WHERE field = ? AND row > ?"
        if isinstance(wanted, str):
            return _integers(self._all(statement, wanted, after))
        if not wanted.ranges:
            statement += " AND value IN"
            return _integers(self._look_up(statement, wanted.terms, wanted.field, after))
        statement = statement.replace("SELECT", "SELECT value,") + " GROUP BY value"
        by_term = self._all(statement, wanted.field, after)
        return _integers([(rows,) for term, rows in by_term if wanted.accepts_term(term)])

    def value_counts(self) -> dict[str, int]:
        """For each field that a filter can select by, how many different values it has."""
        return dict(self._all("SELECT field, count(DISTINCT value) FROM fields GROUP BY field"))

    def commonest_values(self, field: str, count: int) -> list[Any]:
        statement = "SELECT value FROM fields WHERE field = ? GROUP BY 1 ORDER BY -count(*), 1"
        return [json.loads(term) for (term,) in self._all(f"{statement} LIMIT ?", field, count)]


def _integers(records: list[tuple[str | None]]) -> Integers:
    """The numbers in the results of `group_concat`, which is far faster than a record for each."""
    return np.fromstring(",".join(text for (text,) in records if text), np.int64, sep=",")


def _in_order(found: dict[int, T], rows: Sequence[int]) -> list[T]:
    try:
        return [found[row] for row in rows]
    except KeyError:
        raise StaleSnapshot from None
