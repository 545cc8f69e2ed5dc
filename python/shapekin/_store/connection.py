"""One SQLite connection, shared by threads and made again after a fork."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shapekin._errors import DatabaseError

# SQLite's own wait is deaf to Ctrl-C, so it only covers short locks, such as a checkpoint's.
BUSY_MILLISECONDS = 30_000
WRITER_POLL_SECONDS = 0.005
# The write-ahead log is folded into the catalog and cut back once it passes this size.
LOG_BYTES = 1 << 22


class Connection:
    """Use `sql` only inside `reading`. User code never runs inside it."""

    def __init__(self, file: Path | None, readonly: bool) -> None:
        self.file, self.readonly = file, readonly
        self.is_open = True
        self._sql: sqlite3.Connection | None = None
        self._frozen: tuple[int, bool] | None = None
        self._make_locks()
        _LIVE.add(self)

    def _make_locks(self) -> None:
        self._lock = threading.RLock()
        self._turn = threading.Lock()
        self._writer: int | None = None

    @property
    def sql(self) -> sqlite3.Connection:
        if not self.is_open:
            raise DatabaseError("the database is closed")
        if self._sql is None:
            self._sql = self._connect()
        return self._sql

    def _connect(self) -> sqlite3.Connection:
        address, self._frozen = ":memory:", None
        if self.file is not None:
            address = f"{self.file.as_uri()}?mode=rw"
            # A reader of a write-ahead log must create files beside it, unless told there is none.
            if not os.access(self.file.parent, os.W_OK) and not self._file_state()[1]:
                address, self._frozen = f"{self.file.as_uri()}?immutable=1", self._file_state()
        sql = sqlite3.connect(
            address,
            timeout=BUSY_MILLISECONDS / 1000,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            sql.executescript(
                f"PRAGMA query_only = {self.readonly}; PRAGMA synchronous = FULL;"
                f"PRAGMA trusted_schema = OFF; PRAGMA journal_size_limit = {LOG_BYTES};"
            )
        except sqlite3.Error:
            sql.close()
            raise
        return sql

    def _file_state(self) -> tuple[int, bool]:
        assert self.file is not None
        return self.file.stat().st_mtime_ns, Path(f"{self.file}-wal").exists()

    @contextmanager
    def locked(self) -> Iterator[sqlite3.Connection]:
        """The connection, for this thread alone."""
        with self._lock:
            try:
                if (
                    self._frozen
                    and not self.sql.in_transaction
                    and self._frozen != self._file_state()
                ):
                    self._disconnect()
                yield self.sql
            except sqlite3.Error as error:
                raise DatabaseError(f"{self.file or 'the database in memory'}: {error}") from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """As `locked`, and everything read inside comes from one commit."""
        with self.locked() as sql:
            if sql.in_transaction:
                yield sql
                return
            try:
                sql.execute("BEGIN")
                yield sql
            finally:
                sql.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wait for the turn to write, and undo whatever is not committed by the end.

        The connection is not held meanwhile, so that other threads can read.
        """
        if self.readonly:
            raise DatabaseError("the database was opened with readonly=True")
        with self._own_turn():
            try:
                self.insist("BEGIN IMMEDIATE")
                yield
            finally:
                with self._lock:
                    if self._sql is not None:
                        self._sql.rollback()

    @contextmanager
    def between_writes(self) -> Iterator[sqlite3.Connection]:
        """As `reading`, once no thread of this process has a write under way."""
        with self._own_turn(), self.reading() as sql:
            yield sql

    @contextmanager
    def _own_turn(self) -> Iterator[None]:
        if self._writer == threading.get_ident():
            raise DatabaseError("a database cannot be changed or saved inside its own add_many")
        with self._turn:
            try:
                self._writer = threading.get_ident()
                yield
            finally:
                self._writer = None

    def insist(self, statement: str) -> None:
        """Run a statement as soon as other processes let it, however long that takes."""
        while not self._without_waiting(statement):
            time.sleep(WRITER_POLL_SECONDS)

    def trim_log(self) -> None:
        """Give the log's space back, unless another process is using it."""
        self._without_waiting("PRAGMA wal_checkpoint(TRUNCATE)")

    def _without_waiting(self, statement: str) -> bool:
        with self.locked() as sql:
            sql.execute("PRAGMA busy_timeout = 0")
            try:
                sql.execute(statement).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                return False
            finally:
                sql.execute(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")
            return True

    def close(self) -> None:
        with self._lock:
            self.is_open = False
            self._disconnect()

    def _disconnect(self) -> None:
        if self._sql is not None:
            self._sql.close()
            self._sql = None

    def __del__(self) -> None:
        self._disconnect()

    def _before_fork(self) -> None:
        self._lock.acquire()
        # SQLite's file locks do not pass to a child, though its belief that it holds them does.
        if self.file is not None and self._sql is not None and not self._sql.in_transaction:
            self._disconnect()

    def _in_child(self) -> None:
        self._make_locks()
        if self._sql is not None and self.file is None:
            self._sql.rollback()
        elif self._sql is not None:
            import ctypes

            # Closing it, even at exit, would undo the parent's write in their shared memory.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sql))
            self._sql = None


_LIVE: "weakref.WeakSet[Connection]" = weakref.WeakSet()
_forking = threading.local()


def _before_fork() -> None:
    _forking.connections = sorted(_LIVE, key=id)
    for connection in _forking.connections:
        connection._before_fork()


def _in_parent() -> None:
    while _forking.connections:
        _forking.connections.pop()._lock.release()


def _in_child() -> None:
    while _forking.connections:
        _forking.connections.pop()._in_child()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
