"""The stored format: what a database's folder holds, and how one is made and recognised."""

import os
import re
import sqlite3
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shapekin._base.disk import make_folder
from shapekin._base.errors import DatabaseError
from shapekin._store.connection import POLL_SECONDS, Connection

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"shpk")
CATALOG, INDEX = "catalog.sqlite", "index"
# A file manager leaves these in any folder that it shows.
CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}

# The tables of format 1. A new catalog is made from these and then migrated, so that it cannot
# differ from an old one. docs/format.md explains every column.
SCHEMA = """
CREATE TABLE identity (uuid BLOB NOT NULL);
CREATE TABLE reference (
    position INTEGER PRIMARY KEY, points BLOB NOT NULL, checksum INTEGER NOT NULL
);
CREATE TABLE commits (
    generation INTEGER PRIMARY KEY, token INTEGER NOT NULL,
    last_row INTEGER NOT NULL, shapes INTEGER NOT NULL
);
CREATE TABLE removals (
    generation INTEGER, row INTEGER, PRIMARY KEY (generation, row)
) WITHOUT ROWID;
CREATE TABLE shapes (
    row INTEGER PRIMARY KEY, key TEXT NOT NULL, metadata TEXT NOT NULL,
    y_axis TEXT, units TEXT, checksum INTEGER NOT NULL
);
CREATE INDEX shapes_by_key ON shapes (key);
CREATE TABLE outlines (row INTEGER PRIMARY KEY, points BLOB NOT NULL);
CREATE TABLE fields (
    field TEXT, value TEXT, row INTEGER, PRIMARY KEY (field, value, row)
) WITHOUT ROWID;
INSERT INTO commits VALUES (0, 0, 0, 0)
"""
# The statements that lead to each later format. A column is only ever added at the end of its
# table, with a default, so that a catalog of an earlier format can be read without being changed.
MIGRATIONS = {
    2: [
        "ALTER TABLE shapes ADD COLUMN georeference TEXT",
        "ALTER TABLE shapes ADD COLUMN provenance TEXT",
        "ALTER TABLE commits ADD COLUMN last_annotated INTEGER NOT NULL DEFAULT 0",
    ],
}


def open_catalog(
    folder: Path | None, readonly: bool, reference: Sequence[bytes], *, many_hosts: bool = False
) -> Connection:
    """Connect to a folder's catalog, or to one in memory. A new one is given `reference`.

    One made for `many_hosts` has a rollback journal, since a write-ahead log needs shared memory.
    """
    if folder is None:
        connection = Connection(None, readonly=False)
        _create(connection, reference, "MEMORY")
        connection.readonly = readonly
        return connection
    if readonly and not folder.exists():
        raise FileNotFoundError(f"there is no database at {folder}")
    try:
        may_be_new = _ensure_catalog_file(folder, readonly)
    except OSError as error:
        raise DatabaseError(f"{folder} cannot be opened: {error.strerror}") from error
    connection = Connection(folder / CATALOG, readonly)
    try:
        if may_be_new:
            _create(connection, reference, "DELETE" if many_hosts else "WAL")
            connection.disconnect()  # The locks that a connection needs depend on its journal.
        _check_format(connection)
    except BaseException:
        connection.close()
        raise
    if may_be_new:
        with suppress(OSError):
            (folder / INDEX).mkdir()
    return connection


def _ensure_catalog_file(folder: Path, readonly: bool) -> bool:
    """Make sure there is a catalog file, and say whether its tables may be still to make."""
    if folder.exists() and not folder.is_dir():
        raise DatabaseError(f"{folder} is a file, and a shapekin database is a folder")
    make_folder(folder)
    names = {entry.name for entry in folder.iterdir()} - CLUTTER
    if CATALOG not in names:
        if names or readonly:
            raise DatabaseError(
                f"{folder} is not a shapekin database: it has no {CATALOG}. "
                "For a new one, name an empty folder or one that does not exist"
            )
        # `Path.touch` would close a handle on the file, and so drop this process's SQLite locks.
        try:
            sqlite3.connect(folder / CATALOG).close()
        except sqlite3.Error as error:
            raise DatabaseError(f"no database can be made in {folder}: {error}") from error
    # The index folder is made last, so an empty catalog beside it has lost its content.
    return not readonly and all(name.startswith(CATALOG) for name in names)


def _schema_names(connection: Connection) -> set[str]:
    return {name for (name,) in connection.run("SELECT name FROM sqlite_master")}


def _create(connection: Connection, reference: Sequence[bytes], journal: str) -> None:
    def attempt() -> None:
        if (
            connection.attempt("PRAGMA auto_vacuum = FULL") is not None
            and connection.attempt(f"PRAGMA journal_mode = {journal}") is not None
            and connection.begin_write()
            and not _schema_names(connection)
        ):
            _make_tables(connection, reference)
        else:
            time.sleep(POLL_SECONDS)

    # This does not simply wait to write: a process that comes first may go on to a long add_many.
    while not _schema_names(connection):
        connection.with_turn(attempt)


def _make_tables(connection: Connection, reference: Sequence[bytes]) -> None:
    for statement in SCHEMA.split(";"):
        connection.run(statement)
    connection.run("INSERT INTO identity VALUES (?)", os.urandom(16))
    records = [(i, points, zlib.crc32(points)) for i, points in enumerate(reference)]
    connection.write("INSERT INTO reference VALUES (?, ?, ?)", records)
    connection.run(f"PRAGMA application_id = {APPLICATION_ID}")
    _migrate_from(connection, 1)
    connection.run("COMMIT")


def migrate(connection: Connection) -> None:
    """Bring the catalog to the present format, as part of the write that has begun."""
    _migrate_from(connection, _readable_format(connection))


def _migrate_from(connection: Connection, version: int) -> None:
    for later in range(version + 1, FORMAT + 1):
        for statement in [*MIGRATIONS[later], f"PRAGMA user_version = {later}"]:
            connection.run(statement)


def _readable_format(connection: Connection) -> int:
    version: int = connection.run("PRAGMA user_version")[0][0]
    if version > FORMAT:
        raise DatabaseError(
            f"{connection.file} has format {version}, which is newer than the format {FORMAT} "
            "that this shapekin reads. Upgrade shapekin"
        )
    return version


def _check_format(connection: Connection) -> None:
    [(application,)] = connection.run("PRAGMA application_id")
    if application != APPLICATION_ID or _readable_format(connection) < 1:
        raise DatabaseError(f"{connection.file} is damaged, or is not a shapekin catalog")
    if missing := set(re.findall(r"CREATE \w+ (\w+)", SCHEMA)) - _schema_names(connection):
        raise DatabaseError(
            f"{connection.file} is damaged: it lacks {min(missing)!r}. Restore it from a copy"
        )
