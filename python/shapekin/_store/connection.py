"""One SQLite connection, shared by threads and made again after a fork."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from shapekin._base.errors import DatabaseError

T = TypeVar("T")

# SQLite's own wait for another process is deaf to Ctrl-C, so we poll.
POLL_SECONDS = 0.002
# The write-ahead log is folded into the catalog at this many pages, and cut back to `LOG_BYTES`.
# More keeps the space of removed shapes for longer; fewer flushes the disk more often.
LOG_PAGES = 256
LOG_BYTES = 2 * 4096 * LOG_PAGES
# Enough for the index of a million keys. With fewer, a large batch rewrites its pages often.
CACHE_PAGES = 8192
# A fork waits this long for another thread's write. No longer: that thread may be waiting for it.
FORK_WAIT_SECONDS = 2.0

_ADVICE = {
    sqlite3.SQLITE_CORRUPT: "The catalog is damaged. Restore it from a copy",
    sqlite3.SQLITE_NOTADB: "It is damaged, or is not a shapekin catalog",
    sqlite3.SQLITE_FULL: "Free some space and try again",
    sqlite3.SQLITE_IOERR: "The disk may be full or failing",
    sqlite3.SQLITE_CANTOPEN: "Check its permissions, or copy the folder to where you may write",
    sqlite3.SQLITE_READONLY: "To change it, save() a copy where you may write",
}


class Connection:
    """A write leaves the connection free between its statements, so other threads can read."""

    def __init__(self, file: Path | None, readonly: bool) -> None:
        self.file, self.readonly = file and file.resolve(), readonly
        self.is_open = True
        self._sql: sqlite3.Connection | None = None
        # The files' state when they were opened as unchanging, if they were.
        self._frozen: tuple[int, int] | None = None
        self._make_locks()
        with _REGISTRY:
            _LIVE.add(self)

    def _make_locks(self) -> None:
        self.lock = threading.RLock()
        self._turn = threading.Lock()

    def run(self, statement: str, *values: object) -> list[Any]:
        """A statement's records, as soon as other processes allow, however long that takes."""
        while (records := self.attempt(statement, *values)) is None:
            time.sleep(POLL_SECONDS)
        return records

    def attempt(self, statement: str, *values: object) -> list[Any] | None:
        """A statement's records, or None if another process is in the way."""
        return self.use(lambda sql: sql.execute(statement, values).fetchall())

    def write(self, statement: str, records: Sequence[Sequence[object]]) -> None:
        """Run a statement for each record, inside a write."""
        with self.lock:
            # SQLite gives up a transaction on some errors, even those of another thread's read.
            if not self.in_transaction:
                raise DatabaseError(f"{self.name}: the write was cut off. Nothing was changed")
            self.use(lambda sql: sql.executemany(statement, records))

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """Run `work`, with SQLite's errors as ours. None if another process is in the way."""
        with self.lock:
            try:
                return work(self._connected())
            except (sqlite3.Error, UnicodeDecodeError) as error:
                if (code := _code(error)) == sqlite3.SQLITE_BUSY:
                    return None
                message = f"{self.name}: {error}. {_ADVICE.get(code, '')}"
                raise DatabaseError(message.rstrip(". ")) from error

    @property
    def name(self) -> str:
        return str(self.file or "the database in memory")

    @property
    def in_transaction(self) -> bool:
        return self._sql is not None and self._sql.in_transaction

    def _connected(self) -> sqlite3.Connection:
        if not self.is_open:
            raise DatabaseError("the database is closed")
        if self._frozen and not self.in_transaction and self._frozen != self._file_state():
            self._disconnect()
        if self._sql is None:
            self._sql = self._connect()
        return self._sql

    def _connect(self) -> sqlite3.Connection:
        self._frozen = None
        if self.file is None:
            return self._open(":memory:")
        # Even a reader makes files beside the catalog, unless SQLite is told that it cannot change.
        state = _, logged = self._file_state()
        if logged or (os.access(self.file, os.W_OK) and os.access(self.file.parent, os.W_OK)):
            try:
                return self._open(f"{self.file.as_uri()}?mode=rw")
            except sqlite3.OperationalError as error:
                no_room = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN
                if logged or _code(error) not in no_room:
                    raise
        self._frozen = state
        return self._open(f"{self.file.as_uri()}?mode=ro&immutable=1")

    def _open(self, address: str) -> sqlite3.Connection:
        sql = sqlite3.connect(
            address, timeout=0, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            sql.executescript(
                "PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL;"
                f"PRAGMA cache_size = {CACHE_PAGES};"
                f"PRAGMA wal_autocheckpoint = {LOG_PAGES}; PRAGMA journal_size_limit = {LOG_BYTES};"
            )
        except BaseException:
            sql.close()
            raise
        return sql

    def _file_state(self) -> tuple[int, int]:
        """When the catalog last changed, and the bytes of its logs."""
        logged = sum(_status(f"{self.file}-{log}")[1] for log in ("wal", "journal"))
        return _status(str(self.file))[0], logged

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keep the connection for this thread. Everything read inside comes from one commit."""
        with self.lock:
            if self.in_transaction:
                yield
                return
            try:
                self.run("BEGIN")
                yield
                self.rollback()
            finally:
                self.rollback()  # again, in case Ctrl-C fell on the first

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Be the one thread that may begin a write. What it does not commit is undone."""
        mark = threading.get_ident(), self.file or id(self)
        if mark in _WRITERS:
            raise DatabaseError("a database cannot be changed or saved inside its own add_many")
        with self._turn:
            try:
                _WRITERS.add(mark)
                yield
                self.rollback()
            finally:
                _WRITERS.discard(mark)
                self.rollback()

    def begin_write(self) -> bool:
        """Become the one process that writes, if there is no other."""
        if self.readonly:
            raise DatabaseError("the database was opened with readonly=True")
        if self.file in _FORKED_IN_WRITE:
            raise DatabaseError(
                f"this process was forked during a write to {self.file}, and can only read it. "
                "Start the process before or after add_many"
            )
        with self.lock:
            if self._frozen:  # there may be room by now
                self._disconnect()
            began = self.attempt("BEGIN IMMEDIATE") is not None
            if self._frozen:
                self.rollback()
                raise DatabaseError(f"{self.file} is read-only, or its disk is full")
            return began

    def wait_to_write(self) -> None:
        while not self.begin_write():
            time.sleep(POLL_SECONDS)

    def rollback(self) -> None:
        with self.lock:
            if self.in_transaction:
                self.use(sqlite3.Connection.rollback)

    def trim_log(self) -> None:
        """Give back the space of a large write's log, unless another process is using it."""
        with self.lock:
            if self.file and not self.in_transaction and self._file_state()[1] > LOG_BYTES:
                self.attempt("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self.lock:
            self.is_open = False
            self._disconnect()

    def _disconnect(self) -> None:
        sql, self._sql = self._sql, None
        if sql is not None:
            sql.close()

    def __del__(self) -> None:
        self._disconnect()

    def _before_fork(self) -> None:
        if self._turn.acquire(timeout=0 if _is_writing() else FORK_WAIT_SECONDS):
            _held_for_fork.append(self._turn)
        self.lock.acquire()
        _held_for_fork.append(self.lock)
        # SQLite's file locks do not pass to a child, though its belief that it holds them does.
        if self.file is not None and not self.in_transaction:
            self._disconnect()

    def _in_child(self) -> None:
        self._make_locks()
        if self.file is None:
            self.rollback()
        elif self._sql is not None:
            import ctypes

            # Closing it, even at exit, would undo the parent's write in their shared memory.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sql))
            self._sql = None
            _FORKED_IN_WRITE.add(self.file)


def _code(error: Exception) -> int:
    """An error that has no code is about text that is not UTF-8."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _status(file: str) -> tuple[int, int]:
    """A file's time of change and its size, or zeros."""
    with suppress(OSError):
        status = Path(file).stat()
        return status.st_mtime_ns, status.st_size
    return 0, 0


_LIVE: "weakref.WeakSet[Connection]" = weakref.WeakSet()
_REGISTRY = threading.Lock()
# Each thread that has a turn, with its catalog: two objects may have opened the same one.
_WRITERS: set[tuple[int, object]] = set()
_FORKED_IN_WRITE: set[Path] = set()
_held_for_fork: list[Any] = []


def _is_writing() -> bool:
    return any(thread == threading.get_ident() for thread, _ in _WRITERS.copy())


def _before_fork() -> None:
    _REGISTRY.acquire()
    for connection in _LIVE:
        connection._before_fork()


def _in_parent() -> None:
    while _held_for_fork:
        _held_for_fork.pop().release()
    _REGISTRY.release()


def _in_child() -> None:
    _in_parent()
    _WRITERS.clear()
    for connection in _LIVE:
        connection._in_child()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
