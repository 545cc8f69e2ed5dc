"""One SQLite connection, shared by threads and made again after a fork."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, TypeVar
from urllib.parse import quote

from shapekin._base.cleanup import run_then
from shapekin._base.errors import DatabaseError
from shapekin._store.locks import LogGuard, WriterLock

T = TypeVar("T")

# SQLite's own wait for another process ignores Ctrl-C, so waiting is done by trying again this
# often.
POLL_SECONDS = 0.002
# The write-ahead log is folded into the catalog at this many pages, and cut back to `LOG_BYTES`.
# More keeps the space of removed shapes for longer; fewer flushes the disk more often.
LOG_PAGES = 256
LOG_BYTES = 2 * 4096 * LOG_PAGES
# Enough for the index of a million keys. With fewer, a large batch rewrites its pages often.
CACHE_PAGES = 8192
# A fork waits this long for another thread's write to end. It cannot wait for ever, because that
# write may itself be waiting for the fork.
FORK_WAIT_SECONDS = 2.0

# With a rollback journal, deleting the journal is the commit, and only EXTRA flushes the folder
# after that. On macOS, only `fullfsync` flushes the drive's own cache.
DURABLE_COMMITS = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"

_ADVICE = {
    sqlite3.SQLITE_CORRUPT: "The catalog is damaged. Restore it from a copy",
    sqlite3.SQLITE_NOTADB: "It is damaged, or is not a shapekin catalog",
    sqlite3.SQLITE_FULL: "Free some space and try again",
    sqlite3.SQLITE_IOERR: "The disk may be full or failing",
    sqlite3.SQLITE_CANTOPEN: "Check its permissions, or copy the folder to where you may write",
    sqlite3.SQLITE_READONLY: "To change it, save() a copy where you may write",
}


class Connection:
    """A catalog's connection.

    A thread holds `lock` while it uses the connection. A write holds the *turn* from start to end,
    but `lock` only for each statement, so that other threads can read in between.
    """

    def __init__(self, file: Path | None, readonly: bool) -> None:
        self.file = file and file.resolve()
        self.readonly = readonly
        self.is_open = True
        # Whether the catalog has a rollback journal, as one does that several hosts share.
        self.is_shared = False
        self._sql: sqlite3.Connection | None = None
        self._guard: LogGuard | None = None
        self._writer_lock = WriterLock(self.file) if self.file else None
        # If SQLite has been told that the files cannot change, this is the state that they were in.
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
            self.disconnect()
        if self._sql is None:
            with LogGuard.lock:
                sql = self._connect()
                try:
                    self._guard_log(sql)
                except BaseException:
                    sql.close()
                    raise
                self._sql = sql
        return self._sql

    def _connect(self) -> sqlite3.Connection:
        self._frozen = None
        if self.file is None:
            return _open(":memory:")
        # Even a reader makes files beside the catalog, unless SQLite is told that it cannot change.
        state = _, logged = self._file_state()
        if logged or (os.access(self.file, os.W_OK) and os.access(self.file.parent, os.W_OK)):
            try:
                return _open(f"{sqlite_uri(self.file)}?mode=rw")
            except sqlite3.OperationalError as error:
                no_room = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN
                if logged or _code(error) not in no_room:
                    raise
        self._frozen = state
        return _open(f"{sqlite_uri(self.file)}?mode=ro&immutable=1")

    def _guard_log(self, sql: sqlite3.Connection) -> None:
        if self.file is not None:
            [(journal_mode,)] = sql.execute("PRAGMA journal_mode")
            self.is_shared = journal_mode != "wal"
            if not (self.is_shared or self._frozen or self._guard):
                self._guard = LogGuard.join(self.file)

    def _file_state(self) -> tuple[int, int]:
        """When the catalog last changed, and the bytes of its logs."""
        logged = sum(_status(f"{self.file}-{log}")[1] for log in ("wal", "journal"))
        return _status(str(self.file))[0], logged

    def in_one_commit(self, work: Callable[[], T]) -> T:
        """Run `work` with the connection to itself. All that it reads comes from one commit."""

        def begin_and_work() -> T:
            self.run("BEGIN")
            return work()

        with self.lock:
            return work() if self.in_transaction else run_then(begin_and_work, self.end)

    def with_turn(self, work: Callable[[], T]) -> T:
        """Run `work` as the one thread that may write. What it does not commit is undone."""
        writer = threading.get_ident(), self.file or id(self)
        if writer in _WRITERS:
            raise DatabaseError("a database cannot be changed or saved inside its own add_many")

        def register_and_work() -> T:
            _WRITERS.add(writer)
            return work()

        def finish() -> None:
            _WRITERS.discard(writer)
            self.end()

        with self._turn:
            return run_then(register_and_work, finish)

    def begin_write(self) -> bool:
        """Become the one process that writes, if there is no other. The caller must `end` it."""
        if self.readonly:
            raise DatabaseError("the database was opened with readonly=True")
        if self.file in _FORKED_IN_WRITE:
            raise DatabaseError(
                f"this process was forked during a write to {self.file}, and can only read it. "
                "Start the process before or after add_many"
            )
        with self.lock:
            if self._frozen:  # There may be room on the disk by now.
                self.disconnect()
            began = self._lock_out_writers() and self.attempt("BEGIN IMMEDIATE") is not None
            if self._frozen or not began:
                self.end()
            if self._frozen:
                raise DatabaseError(f"{self.file} is read-only, or its disk is full")
            return began

    def _lock_out_writers(self) -> bool:
        if self.use(lambda _: True) is None:
            return False
        try:
            return self._writer_lock is None or self._writer_lock.try_acquire()
        except OSError as error:
            raise DatabaseError(f"{self.file} cannot be written: {error.strerror}") from error

    def wait_to_write(self) -> None:
        while not self.begin_write():
            time.sleep(POLL_SECONDS)

    def end(self) -> None:
        """Undo what has not been committed, and let other writers in."""
        with self.lock:
            if self.in_transaction:
                self.use(sqlite3.Connection.rollback)
            if self._writer_lock:
                self._writer_lock.release()

    def trim_log(self) -> None:
        """Give back the space of a large write's log, unless another process is using it."""

        def checkpoint() -> None:
            if self._lock_out_writers():
                self.attempt("PRAGMA wal_checkpoint(TRUNCATE)")

        with self.lock:
            if self.file and not self.in_transaction and self._file_state()[1] > LOG_BYTES:
                run_then(checkpoint, self.end)

    def close(self) -> None:
        with self.lock:
            self.is_open = False
            self.disconnect()

    def disconnect(self) -> None:
        """Let go of the files. The next statement opens them again."""
        with LogGuard.lock:
            sql = self._sql
            guard = self._guard
            self._sql = None
            self._guard = None
            close = sql.close if sql else lambda: None
            if guard:
                guard.leave(close)
            else:
                close()
        if self._writer_lock:
            self._writer_lock.close()

    def __del__(self) -> None:
        self.disconnect()

    def _before_fork(self) -> None:
        if self._turn.acquire(timeout=0 if _is_writing() else FORK_WAIT_SECONDS):
            _held_for_fork.append(self._turn)
        self.lock.acquire()
        _held_for_fork.append(self.lock)
        # SQLite's file locks do not pass to a child, though its belief that it holds them does.
        if self.file is not None and not self.in_transaction:
            self.disconnect()

    def _in_child(self) -> None:
        self._make_locks()
        self._guard = None
        if self._writer_lock:
            self._writer_lock.close()
        if self.file is None:
            self.end()
        elif self._sql is not None:
            import ctypes

            # Closing it, even at exit, would undo the parent's write in their shared memory.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sql))
            self._sql = None
            _FORKED_IN_WRITE.add(self.file)


def sqlite_uri(file: PurePath) -> str:
    """The address of an absolute path.

    `Path.as_uri` would give the server of a Windows share as the host, and SQLite allows no host.
    """
    path = file.as_posix()
    return f"file://{'' if path.startswith('/') else '/'}{quote(os.fsencode(path), safe='/:')}"


def _open(address: str) -> sqlite3.Connection:
    sql = sqlite3.connect(
        address, timeout=0, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        sql.executescript(
            f"PRAGMA trusted_schema = OFF; PRAGMA cache_size = {CACHE_PAGES}; {DURABLE_COMMITS}"
            f"PRAGMA wal_autocheckpoint = {LOG_PAGES}; PRAGMA journal_size_limit = {LOG_BYTES};"
        )
    except BaseException:
        sql.close()
        raise
    return sql


def _code(error: Exception) -> int:
    """SQLite's primary error code. An error without one is about stored text that is not UTF-8."""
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
    LogGuard.forget_all()
    for connection in _LIVE:
        connection._in_child()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
