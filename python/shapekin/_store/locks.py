"""File locks that hold where SQLite's own do not.

Outside Windows, SQLite uses POSIX locks. A process loses all of those on a file as soon as it
closes *any* handle on that file, which `shutil.copytree` or a backup tool inside the process will
do. The locks here belong to their own handles, and so are not lost.
"""

import os
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# The bytes that an open SQLite connection in WAL mode keeps a shared lock on, as a start and a
# length: in the database, and in the file of shared memory. They are part of SQLite's file format.
CATALOG_BYTES = (0x4000_0002, 510)
SHARED_MEMORY_BYTES = (128, 1)
# A byte just after those, in the page that SQLite sets aside for locks and never reads.
WINDOWS_WRITER_BYTE = 0x4000_0200
# The command for locks that belong to an open file, which Python on macOS does not always name.
MACOS_F_OFD_SETLK = 90


def try_flock(handle: int, exclusive: bool) -> bool:
    """Lock a whole file or folder, until the handle is closed, unless someone is in the way."""
    if sys.platform != "win32":
        try:
            fcntl.flock(handle, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            pass  # The file system has no such locks, so nobody else holds one.
    return True


class WriterLock:
    """Is held around every write and every checkpoint of the log, by one connection at a time.

    It keeps out a second writer even if SQLite's lock has been lost. It also avoids a race in
    SQLite up to 3.51.2, the "WAL-reset bug", in which committed pages are lost if one connection
    restarts the log just as another begins a checkpoint. SQLite's own lock does not cover a
    checkpoint.
    """

    def __init__(self, catalog: Path) -> None:
        self._catalog = catalog
        self._handle: int | None = None

    def try_acquire(self) -> bool:
        if self._handle is None:
            # Windows cannot open a folder. Elsewhere, a second handle on the catalog is best
            # avoided.
            path = self._catalog if sys.platform == "win32" else self._catalog.parent
            self._handle = os.open(path, os.O_RDONLY)
        if sys.platform == "win32":
            os.lseek(self._handle, WINDOWS_WRITER_BYTE, os.SEEK_SET)
            try:
                msvcrt.locking(self._handle, msvcrt.LK_NBLCK, 1)
            except PermissionError:
                return False
        return try_flock(self._handle, exclusive=True)

    def release(self) -> None:
        """It is harmless to release a lock that is not held."""
        if self._handle is not None:
            with suppress(OSError):
                if sys.platform == "win32":
                    msvcrt.locking(self._handle, msvcrt.LK_UNLCK, 1)
                else:
                    fcntl.flock(self._handle, fcntl.LOCK_UN)

    def close(self) -> None:
        """In a forked child, this leaves the parent's lock as it is."""
        handle = self._handle
        self._handle = None
        if handle is not None:
            os.close(handle)


class LogGuard:
    """Tells other processes that this one still uses a catalog's write-ahead log.

    SQLite deletes the log when what seems to be the last connection closes. If this process had
    lost its locks, it would go on writing commits to the deleted file. So the guard locks the same
    bytes a second time. All of a process's connections to one catalog share one guard, because
    closing the guard's handles drops the POSIX locks of them all.
    """

    # Connections are opened and closed under this lock, so that each always has its guard.
    lock: ClassVar = threading.RLock()
    _by_inode: ClassVar[dict[tuple[int, int], "LogGuard"]] = {}

    def __init__(self, inode: tuple[int, int]) -> None:
        self._inode = inode
        self._users = 0
        self._locked: list[tuple[int, tuple[int, int]]] = []  # each handle, with its bytes

    @classmethod
    def join(cls, catalog: Path) -> "LogGuard":
        """The guard for a connection that has just read from `catalog`."""
        status = catalog.stat()
        inode = status.st_dev, status.st_ino
        guard = cls._by_inode.setdefault(inode, cls(inode))
        if not guard._locked and sys.platform != "win32":
            for suffix, span in [("", CATALOG_BYTES), ("-shm", SHARED_MEMORY_BYTES)]:
                with suppress(OSError):  # SQLite's own locks are then all that there is.
                    handle = os.open(f"{catalog}{suffix}", os.O_RDONLY)
                    guard._locked.append((handle, span))
                    _set_own_lock(handle, span, locked=True)
        guard._users += 1
        return guard

    def leave(self, close_connection: Callable[[], None]) -> None:
        """Close a connection. The last one is free to fold the log in and delete it."""
        self._users -= 1
        if self._users:
            close_connection()
            return
        self._by_inode.pop(self._inode, None)
        try:
            for handle, (start, length) in self._locked:
                with suppress(OSError):
                    if sys.platform != "win32":
                        # SQLite's lock is restored first, so that there is no moment without one.
                        fcntl.lockf(handle, fcntl.LOCK_SH | fcntl.LOCK_NB, length, start)
                    _set_own_lock(handle, (start, length), locked=False)
            close_connection()
        finally:
            self._close_handles()

    @classmethod
    def forget_all(cls) -> None:
        """For a forked child, whose handles are copies of its parent's."""
        cls.lock = threading.RLock()
        while cls._by_inode:
            cls._by_inode.popitem()[1]._close_handles()

    def _close_handles(self) -> None:
        while self._locked:
            os.close(self._locked.pop()[0])


def _set_own_lock(handle: int, span: tuple[int, int], locked: bool) -> None:
    """Take or drop a shared lock that belongs to the handle, and not to the process."""
    if sys.platform != "win32":
        kind = fcntl.F_RDLCK if locked else fcntl.F_UNLCK
        # The two systems order the fields of `struct flock` differently.
        if sys.platform == "darwin":
            fcntl.fcntl(
                handle, MACOS_F_OFD_SETLK, struct.pack("qqihh", *span, 0, kind, os.SEEK_SET)
            )
        elif sys.platform == "linux":
            fcntl.fcntl(
                handle, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", kind, os.SEEK_SET, *span, 0)
            )
