"""A catalog and its index, written and read together."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from shapekin._base.errors import DatabaseError
from shapekin._core.search import DamagedSegment
from shapekin._store.catalog import Catalog, RowRemoved
from shapekin._store.index import Index
from shapekin._store.layout import CATALOG, INDEX, open_catalog
from shapekin._store.segment_writer import SegmentWriter
from shapekin._store.segments import SegmentFiles
from shapekin._store.snapshot import Snapshot
from shapekin._store.transaction import Transaction

T = TypeVar("T")

# Single adds and removals reach the index together, after this many or at the next search.
# More make the first search of another process slower; fewer write more small segments.
MAX_UNINDEXED_CHANGES = 256
# Each damaged segment costs one attempt, and there are far fewer segments than this.
MAX_ATTEMPTS = 200
# Pages copied between two chances for Ctrl-C.
COPY_PAGES = 4096


class Store:
    def __init__(self, folder: Path | None, readonly: bool, reference: Sequence[bytes]) -> None:
        self._folder, self._connection = folder, open_catalog(folder, readonly, reference)
        try:
            self.catalog = Catalog(self._connection)
        except BaseException:
            self._connection.close()
            raise
        self.files = SegmentFiles(folder and folder / INDEX, not readonly, self.catalog.uuid)
        self._index = Index(self.catalog, self.files)
        self._snapshot: Snapshot | None = None
        self._caches: dict[Any, Any] = {}
        self._has_written = False

    def __reduce__(self) -> tuple[object, ...]:
        if self._folder is None:
            raise TypeError("a database in memory cannot be pickled. Use save(path), and open that")
        return Store, (self._folder, self._connection.readonly, [])

    def read(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on the latest commit; again if it meets a damaged segment or a removal."""
        try:
            return self._retry_on_damage(lambda: work(self._current()))
        except RowRemoved:
            pass
        try:
            # Holding the commit keeps other threads waiting, so it is only the second resort.
            return self._retry_on_damage(lambda: self._holding(work))
        except RowRemoved:
            raise self.catalog.damaged("a shape is missing") from None

    def _retry_on_damage(self, work: Callable[[], T]) -> T:
        return retry_on_damage([self], work)

    def drop_damaged(self) -> None:
        with self._connection.lock:
            self._snapshot = None
            self._index.drop_damaged()

    def _current(self) -> Snapshot:
        with self._connection.lock:
            if self._snapshot is None or self._snapshot.head != self.catalog.head():
                return self._catch_up_files() or self._holding(lambda snapshot: snapshot)
            return self._snapshot

    def _holding(self, work: Callable[[Snapshot], T]) -> T:
        with self._connection.lock:
            self._index.map_files()
            with self.catalog.reading():
                return work(self._catch_up(owner=False))

    def _catch_up_files(self) -> Snapshot | None:
        """Bring the index's files up to date, if we may write and nobody else is writing."""
        with self._connection.lock:
            if self._connection.in_transaction or not self.files.can_write():
                return None
            try:
                snapshot = self._catch_up(owner=True) if self._begin_write_if_free() else None
                self._connection.rollback()
            finally:
                self._connection.rollback()  # again, in case Ctrl-C fell on the first
            return snapshot

    def _begin_write_if_free(self) -> bool:
        with suppress(DatabaseError):  # such as on a read-only disk
            return self._connection.begin_write()
        return False

    def _catch_up(self, owner: bool) -> Snapshot:
        self._snapshot = None  # so that merged segments can go
        head = self.catalog.head()
        segments = self._index.catch_up(head, owner)
        self._snapshot = Snapshot(self.catalog, head, segments, self.files, self._caches)
        return self._snapshot

    @contextmanager
    def transaction(self, *, index_now: bool) -> Iterator[Transaction]:
        """One transaction: committed if the block ends well, and otherwise undone."""
        transaction = None
        try:
            with self._connection.turn():
                self._connection.wait_to_write()
                transaction = Transaction(self.catalog, self.files if index_now else None)
                with transaction.writer or nullcontext():
                    yield transaction
                    transaction.commit()
        finally:
            # Whether the write is committed or undone, nothing here may be reported in its place.
            with suppress(DatabaseError):
                if transaction and transaction.writer:
                    self._adopt_segments(transaction, transaction.writer)
        self._has_written = True
        if index_now or transaction.generation % MAX_UNINDEXED_CHANGES == 0:
            self._tidy()

    def _adopt_segments(self, transaction: Transaction, writer: SegmentWriter) -> None:
        with self._connection.lock:
            if self.catalog.has_commit(transaction.generation, transaction.token):
                self._index.adopt(writer.made)
            else:
                for live in writer.made:
                    self.files.delete(live.stamp.file_name)
            self._connection.trim_log()

    def _tidy(self) -> None:
        with suppress(DatabaseError):
            self._retry_on_damage(self._catch_up_files if self._folder else self._current)

    def save(self, target: Path) -> None:
        """Copy one commit to a new folder, which appears whole or not at all."""
        try:
            if target.exists() and (not target.is_dir() or any(target.iterdir())):
                raise DatabaseError(f"{target} exists. Save to a new path, or remove it first")
            target.parent.mkdir(parents=True, exist_ok=True)
            workspace = Path(mkdtemp(prefix=".saving-", dir=target.parent))
            try:
                copy = workspace / "copy"
                (copy / INDEX).mkdir(parents=True)
                with self._connection.turn():
                    self._retry_on_damage(
                        lambda: self._holding(lambda held: self._copy(held, copy))
                    )
                with suppress(FileNotFoundError):
                    target.rmdir()
                copy.rename(target)
            finally:
                shutil.rmtree(workspace)
        except OSError as error:
            raise DatabaseError(f"{target} cannot be written: {error}") from error

    def _copy(self, snapshot: Snapshot, folder: Path) -> None:
        def back_up(sql: sqlite3.Connection) -> None:
            try:
                with closing(sqlite3.connect(folder / CATALOG)) as copy:
                    sql.backup(copy, pages=COPY_PAGES, progress=lambda *_: None)
                    copy.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:  # the copy's fault, not the catalog's
                raise OSError(error) from error

        self._connection.use(back_up)
        for live in snapshot.segments:
            live.segment.save(folder / INDEX / live.stamp.file_name)

    def close(self) -> None:
        with self._connection.lock:
            try:
                if self._has_written and self._folder:
                    self._tidy()
            finally:
                self._connection.close()
                self._snapshot = None
                self._caches.clear()
                self._index = Index(self.catalog, self.files)


def retry_on_damage(stores: Sequence[Store], work: Callable[[], T]) -> T:
    """Run `work` until it meets no damaged segment of these stores."""
    for _ in range(MAX_ATTEMPTS):
        try:
            return work()
        except DamagedSegment:
            for store in stores:
                store.drop_damaged()
    raise DatabaseError("the index is damaged again each time it is rebuilt. Check the disk")
