"""Reading the catalog: keys, metadata and exact points, by row.

Rows never change and their numbers are never used again. Rows after the head's last belong to a
write in progress, and are not seen.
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
from shapekin._base.metadata import is_unicode
from shapekin._base.types import Integers
from shapekin._shape.shape import Shape
from shapekin._store.connection import Connection

T = TypeVar("T")

# Values in one `IN (...)`, well under SQLite's limit.
LOOKUP_SIZE = 500

_SELECT_SHAPES = (
    "SELECT row, key, metadata, y_axis, units, checksum, points "
    "FROM shapes LEFT JOIN outlines USING (row)"
)
_COMMITTED = "row <= (SELECT last_row FROM commits ORDER BY generation DESC LIMIT 1)"


class Head(NamedTuple):
    """The state after a commit. The random token tells apart copies that were changed apart."""

    generation: int
    token: int
    last_row: int
    shapes: int


class RowRemoved(Exception):
    """A shape that a search found has been removed since the search began."""


def checksum(key: str, metadata: str, y_axis: str | None, units: str | None, points: bytes) -> int:
    return zlib.crc32(points, zlib.crc32(f"{key}\0{metadata}\0{y_axis}\0{units}".encode()))


class Catalog:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.reading, self._all = connection.reading, connection.run
        self.uuid: bytes = self._only("SELECT uuid FROM identity")[0]

    def _only(self, statement: str) -> Any:
        for record in self._all(statement):
            return record
        raise self.damaged("a table is empty")

    def damaged(self, fault: str) -> DatabaseError:
        return DatabaseError(f"{self.connection.name} is damaged: {fault}. Restore it from a copy")

    def look_up(self, statement: str, values: Sequence[object], *first: object) -> list[Any]:
        """Run a statement that ends in IN, for any number of values."""
        if len(values) <= LOOKUP_SIZE:
            return self._all(f"{statement} ({','.join('?' * len(values))})", *first, *values)
        records = []
        with self.reading():
            for start in range(0, len(values), LOOKUP_SIZE):
                records += self.look_up(statement, values[start : start + LOOKUP_SIZE], *first)
        return records

    def head(self) -> Head:
        return Head(*self._only("SELECT * FROM commits ORDER BY generation DESC LIMIT 1"))

    def has_commit(self, generation: int, token: int) -> bool:
        return self._all("SELECT token FROM commits WHERE generation = ?", generation) == [(token,)]

    def reference(self) -> list[bytes]:
        records = self._all("SELECT points, checksum FROM reference ORDER BY position")
        if not all(isinstance(data, bytes) and zlib.crc32(data) == crc for data, crc in records):
            raise self.damaged("the reference set is not as it was written")
        return [points for points, _ in records]

    def keys(self) -> list[str]:
        return [
            key for (key,) in self._all(f"SELECT key FROM shapes WHERE {_COMMITTED} ORDER BY row")
        ]

    def rows_of(self, keys: Sequence[str]) -> dict[str, int]:
        """The row of each of these keys that is stored."""
        keys = [key for key in keys if is_unicode(key)]
        return dict(
            self.look_up(f"SELECT key, row FROM shapes WHERE {_COMMITTED} AND key IN", keys)
        )

    def keys_at(self, rows: Sequence[int]) -> list[str]:
        return _in_order(dict(self.look_up("SELECT row, key FROM shapes WHERE row IN", rows)), rows)

    def shapes_at(self, rows: Sequence[int]) -> list[Shape]:
        records = self.look_up(f"{_SELECT_SHAPES} WHERE row IN", rows)
        return _in_order({record[0]: self._shape(*record[1:]) for record in records}, rows)

    def shapes_after(self, row: int, last: int) -> list[tuple[int, Shape]]:
        """The next batch of rows and their shapes, up to the row `last`."""

        def fetch(sql: sqlite3.Connection) -> list[tuple[int, Shape]]:
            statement = f"{_SELECT_SHAPES} WHERE row > ? AND row <= ? ORDER BY row"
            with closing(sql.execute(statement, (row, last))) as records:
                shapes = ((record[0], self._shape(*record[1:])) for record in records)
                return next(sized_batches(shapes, lambda pair: len(pair[1]._packed)), [])

        return self.connection.use(fetch) or []

    def _shape(
        self, key: str, metadata: str, y_axis: Any, units: Any, check: int, points: bytes
    ) -> Shape:
        if not isinstance(points, bytes) or check != checksum(key, metadata, y_axis, units, points):
            raise self.damaged(f"the shape {key!r} is not as it was written")
        fields = {} if metadata == "{}" else json.loads(metadata)
        return Shape._restore(points, key, fields, y_axis, units)

    def removed_since(self, generation: int) -> Integers:
        statement = "SELECT group_concat(row) FROM removals WHERE generation > ?"
        return _integers(self._all(statement, generation))

    def rows_with(self, field: str, terms: Sequence[str] | None, after: int) -> Integers:
        """The rows after `after` whose field has one of these values, or for None any value."""
        statement = "SELECT group_concat(row) FROM fields WHERE field = ? AND row > ?"
        if terms is None:
            return _integers(self._all(statement, field, after))
        return _integers(self.look_up(f"{statement} AND value IN", terms, field, after))

    def value_counts(self) -> dict[str, int]:
        """For each field that a filter can select by, how many different values it has."""
        return dict(self._all("SELECT field, count(DISTINCT value) FROM fields GROUP BY field"))

    def commonest_values(self, field: str, count: int) -> list[Any]:
        statement = "SELECT value FROM fields WHERE field = ? GROUP BY 1 ORDER BY -count(*), 1"
        return [json.loads(term) for (term,) in self._all(f"{statement} LIMIT ?", field, count)]


def _integers(records: list[tuple[str | None]]) -> Integers:
    """From `group_concat`, which is several times faster than a tuple for each row."""
    return np.fromstring(",".join(text for (text,) in records if text), np.int64, sep=",")


def _in_order(found: dict[int, T], rows: Sequence[int]) -> list[T]:
    try:
        return [found[row] for row in rows]
    except KeyError:
        raise RowRemoved from None
