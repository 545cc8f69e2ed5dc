"""A catalog and its index, written and read together."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from shapekin._base.cleanup import run_then
from shapekin._base.disk import create_whole, flush
from shapekin._base.errors import DatabaseError, ShapeError
from shapekin._core.search import DamagedSegment
from shapekin._store.catalog import Catalog, StaleSnapshot
from shapekin._store.index import Index
from shapekin._store.layout import CATALOG, INDEX, open_catalog
from shapekin._store.segments import SegmentFiles
from shapekin._store.snapshot import Snapshot
from shapekin._store.transaction import Transaction

T = TypeVar("T")

# Single adds and removals reach the index together, after this many or at the next search.
# More make the first search of another process slower; fewer write more small segments.
MAX_UNINDEXED_CHANGES = 256
# Each damaged segment costs one attempt, and there are far fewer segments than this.
MAX_ATTEMPTS = 200
# The pages that `save` copies at a time. More delay Ctrl-C.
COPY_PAGES = 4096


class Store:
    def __init__(self, folder: Path | None, readonly: bool, reference: Sequence[bytes]) -> None:
        self._folder = folder
        self._connection = open_catalog(folder, readonly, reference)
        try:
            self.catalog = Catalog(self._connection)
        except BaseException:
            self._connection.close()
            raise
        self.files = SegmentFiles(
            folder and folder / INDEX, not readonly, self.catalog.uuid, self._connection.is_shared
        )
        self._index = Index(self.catalog, self.files)
        self._snapshot: Snapshot | None = None
        self._caches: dict[Any, Any] = {}
        self._has_written = False

    @classmethod
    def reopen(cls, folder: Path, readonly: bool) -> "Store":
        """Open a database that another process has opened, and never make a new one."""
        if not (folder / CATALOG).exists():
            raise DatabaseError(
                f"the database {folder} is missing. "
                "Every process must see the same files under that path"
            )
        return cls(folder, readonly, [])

    def read(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on the latest commit, and again if it meets damage or a later change."""
        with suppress(StaleSnapshot):
            return retry_on_damage([self], lambda: work(self._current()))
        try:
            # Holding the commit keeps other threads waiting, so it is only the second resort.
            return retry_on_damage([self], lambda: self._on_held_commit(work))
        except StaleSnapshot:
            raise self._disagreement() from None

    def _disagreement(self) -> DatabaseError:
        return self.catalog.damaged("its tables disagree about a shape")

    def drop_damaged(self) -> None:
        with self._connection.lock:
            self._snapshot = None
            self._index.drop_damaged()

    def _current(self) -> Snapshot:
        with self._connection.lock:
            if self._snapshot is None or self._snapshot.head != self.catalog.head():
                return self._catch_up_files() or self._on_held_commit(lambda snapshot: snapshot)
            return self._snapshot

    def _on_held_commit(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` while the catalog stays at the snapshot's commit."""
        with self._connection.lock:
            self._index.map_files()
            return self.catalog.in_one_commit(lambda: work(self._catch_up(owner=False)))

    def _catch_up_files(self) -> Snapshot | None:
        """Bring the index's files up to date, if this process may write and no other is writing."""

        def as_owner() -> Snapshot | None:
            try:
                is_owner = self._connection.begin_write()
            except DatabaseError:  # The disk may be read-only.
                return None
            return self._catch_up(owner=True) if is_owner else None

        with self._connection.lock:
            if self._connection.in_transaction or not self.files.can_write():
                return None
            return run_then(as_owner, self._connection.end)

    def _catch_up(self, owner: bool) -> Snapshot:
        self._snapshot = None  # This lets go of segments that are about to be merged.
        head = self.catalog.head()
        segments = self._index.catch_up(head, owner)
        self._snapshot = Snapshot(self.catalog, head, segments, self.files, self._caches)
        return self._snapshot

    def write(self, work: Callable[[Transaction], T], *, index_now: bool = False) -> T:
        """Run `work` in one transaction, which is committed if it returns and otherwise undone."""
        begun: list[Transaction] = []

        def transact() -> T:
            self._connection.wait_to_write()
            begun.append(Transaction(self.catalog, self.files if index_now else None))
            result = work(begun[0])
            begun[0].commit()
            return result

        try:
            result = self._connection.with_turn(transact)
        except StaleSnapshot:  # Nobody else can have removed a row during a write.
            raise self._disagreement() from None
        finally:
            # Whether the write is committed or undone, no error here may be reported in its place.
            with suppress(DatabaseError):
                for transaction in begun:
                    self._adopt_segments(transaction)
        self._has_written = True
        if index_now or begun[0].generation % MAX_UNINDEXED_CHANGES == 0:
            self._update_index()
        return result

    def _adopt_segments(self, transaction: Transaction) -> None:
        """Use the segments that a transaction made if it was committed, and else delete them."""
        if transaction.writer is None:
            return
        transaction.writer.close()
        made = transaction.writer.made
        transaction.writer.made = []
        with self._connection.lock:
            if self.catalog.has_commit(transaction.generation, transaction.token):
                self._index.adopt(made)
            else:
                while made:
                    self.files.delete(made.pop().stamp.file_name)
            self._connection.trim_log()

    def _update_index(self) -> None:
        """The index is only a cache, so a failure to update it is left for a search to report."""
        with suppress(DatabaseError, ShapeError):
            retry_on_damage([self], self._catch_up_files if self._folder else self._current)

    def save(self, target: Path) -> None:
        """Copy one commit to a new folder, which appears whole or not at all."""

        def copy_to(folder: Path) -> None:
            retry_on_damage(
                [self], lambda: self._on_held_commit(lambda snapshot: self._copy(snapshot, folder))
            )

        try:
            if target.exists() and (not target.is_dir() or any(target.iterdir())):
                raise DatabaseError(f"{target} exists. Save to a new path, or remove it first")
            create_whole(target, lambda folder: self._connection.with_turn(lambda: copy_to(folder)))
        except OSError as error:
            raise DatabaseError(f"{target} cannot be written: {error}") from error

    def _copy(self, snapshot: Snapshot, folder: Path) -> None:
        def back_up(sql: sqlite3.Connection) -> None:
            try:
                with closing(sqlite3.connect(folder / CATALOG)) as copy:
                    sql.backup(copy, pages=COPY_PAGES, progress=lambda *_: None)
                    copy.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:  # The copy failed, not the catalog.
                raise OSError(error) from error

        (folder / INDEX).mkdir(parents=True, exist_ok=True)
        self._connection.use(back_up)
        flush(folder / CATALOG)
        for live in snapshot.segments:
            live.segment.save(folder / INDEX / live.stamp.file_name)

    def close(self) -> None:
        with self._connection.lock:
            try:
                if self._has_written and self._folder:
                    self._update_index()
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
