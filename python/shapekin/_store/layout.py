"""The stored format: what a database's folder holds, and how one is made and recognised."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from shapekin._errors import DatabaseError
from shapekin._store.connection import Connection

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"shpk")
CATALOG, INDEX = "catalog.sqlite", "index"

# docs/format.md explains these.
SCHEMA = """
CREATE TABLE identity (uuid BLOB NOT NULL);
CREATE TABLE reference (position INTEGER PRIMARY KEY, points BLOB NOT NULL);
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


def open_catalog(folder: Path | None, readonly: bool, reference: Sequence[bytes]) -> Connection:
    """Connect to a folder's catalog, or to one in memory. A new one is given `reference`."""
    if folder is None:
        connection = Connection(None, readonly=False)
        _create(connection, reference)
        connection.readonly = readonly
        return connection
    try:
        may_be_new = _claim(folder, readonly)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise DatabaseError(f"{folder} cannot be opened: {error.strerror}") from error
    connection = Connection(folder / CATALOG, readonly)
    try:
        if may_be_new:
            _create(connection, reference)
        _check_format(connection)
        if may_be_new:
            (folder / INDEX).mkdir(exist_ok=True)
    except BaseException:
        connection.close()
        raise
    return connection


def _claim(folder: Path, readonly: bool) -> bool:
    """Make sure there is a catalog file, and say whether its tables may be still to make."""
    if readonly and not folder.exists():
        raise FileNotFoundError(f"there is no database at {folder}")
    if folder.exists() and not folder.is_dir():
        raise DatabaseError(f"{folder} is a file, and a shapekin database is a folder")
    folder.mkdir(parents=True, exist_ok=True)
    # A file manager leaves these in any folder that it shows.
    names = {entry.name for entry in folder.iterdir()} - {".DS_Store", "Thumbs.db", "desktop.ini"}
    if CATALOG not in names:
        if names or readonly:
            raise DatabaseError(
                f"{folder} is not a shapekin database: it has no {CATALOG}. "
                "For a new one, name an empty folder or one that does not exist"
            )
        # Not Path.touch: closing any handle on a file drops this process's SQLite locks on it.
        sqlite3.connect(folder / CATALOG).close()
    # The index folder is made last, so an empty catalog beside it has lost its content.
    return not readonly and all(name.startswith(CATALOG) for name in names)


def _is_blank(sql: sqlite3.Connection) -> bool:
    return sql.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create(connection: Connection, reference: Sequence[bytes]) -> None:
    with connection.locked() as sql:
        if not _is_blank(sql):
            return
        sql.execute("PRAGMA auto_vacuum = FULL")
    connection.insist("PRAGMA journal_mode = WAL")
    with connection.writing(), connection.locked() as sql:
        if not _is_blank(sql):  # another process came first
            return
        for statement in SCHEMA.split(";"):
            sql.execute(statement)
        sql.execute("INSERT INTO identity VALUES (?)", [os.urandom(16)])
        sql.executemany("INSERT INTO reference VALUES (?, ?)", enumerate(reference))
        sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        sql.execute(f"PRAGMA user_version = {FORMAT}")
        sql.commit()


def _check_format(connection: Connection) -> None:
    with connection.reading() as sql:
        (application,) = sql.execute("PRAGMA application_id").fetchone()
        (version,) = sql.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID or version < 1:
        raise DatabaseError(f"{connection.file} is damaged, or is not a shapekin catalog")
    if version > FORMAT:
        raise DatabaseError(
            f"{connection.file} has format {version}, which is newer than the format {FORMAT} "
            "that this shapekin reads. Upgrade shapekin"
        )
