"""A catalog and its index, written and read together."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from shapekin._core.search import DamagedSegment
from shapekin._errors import DatabaseError
from shapekin._store.catalog import Catalog, Head, RowRemoved
from shapekin._store.change import Change
from shapekin._store.index import Index
from shapekin._store.layout import CATALOG, INDEX, open_catalog
from shapekin._store.segments import SegmentFiles
from shapekin._store.snapshot import Snapshot

T = TypeVar("T")

# Single adds and removals reach the index together, after this many or at the next search.
# More make the first search of another process slower; fewer write more small segments.
MAX_UNINDEXED_CHANGES = 256
# Each damaged segment costs one attempt, and there are far fewer segments than this.
MAX_ATTEMPTS = 200


class Store:
    def __init__(self, folder: Path | None, readonly: bool, reference: Sequence[bytes]) -> None:
        connection = open_catalog(folder, readonly, reference)
        self.catalog = Catalog(connection)
        self.files = SegmentFiles(folder and folder / INDEX, not readonly, self.catalog.uuid)
        self._index = Index(self.catalog, self.files)
        self._snapshot: Snapshot | None = None
        self._caches: dict[Any, Any] = {}
        self._unindexed = 0

    def _current(self) -> Snapshot:
        with self.catalog.reading():
            head = self.catalog.head()
            if self._snapshot is None or self._snapshot.head != head:
                self._snapshot = None  # so that merged segments can go
                slices = self._index.catch_up(head)
                self._snapshot = Snapshot(self.catalog, head, slices, self.files, self._caches)
                self._unindexed = 0
            return self._snapshot

    def read(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on the latest commit; again if it meets a damaged segment or a removal."""
        overtaken = False
        for _ in range(MAX_ATTEMPTS):
            try:
                # Holding the commit keeps other threads waiting, so it is only the second resort.
                with self.catalog.reading() if overtaken else nullcontext():
                    return work(self._current())
            except DamagedSegment:
                self._drop_damaged()
            except RowRemoved:
                if overtaken:
                    raise self.catalog.damaged("a shape is missing") from None
                overtaken = True
        raise DatabaseError("the index is damaged again each time it is rebuilt. Check the disk")

    def _drop_damaged(self) -> None:
        with self.catalog.reading():
            self._snapshot = None
            self._index.drop_damaged()

    @contextmanager
    def changing(self, *, index_now: bool) -> Iterator[Change]:
        """One transaction: committed if the block ends well, and otherwise undone."""
        connection = self.catalog.connection
        with connection.writing():
            change = Change(self.catalog)
            yield change
            with connection.locked() as sql:
                self._commit(sql, change.before, change.finish(), index_now)
        self._unindexed += 1
        if index_now or self._unindexed >= MAX_UNINDEXED_CHANGES:
            self._tidy()

    def _commit(self, sql: sqlite3.Connection, before: Head, head: Head, index_now: bool) -> None:
        try:
            if index_now:
                self._index.drop_uncommitted(before)
                self._index.prepare(head)
            sql.commit()
        except BaseException:
            sql.rollback()
            self._index.drop_uncommitted(before)
            raise

    def _tidy(self) -> None:
        # The write is committed, so nothing here may be reported as its failure.
        with suppress(DatabaseError, OSError):
            self.read(lambda snapshot: None)
            self.catalog.connection.trim_log()

    def save(self, target: Path) -> None:
        """Copy one commit to a new folder, which appears whole or not at all."""
        try:
            if target.exists() and (not target.is_dir() or any(target.iterdir())):
                raise DatabaseError(f"{target} exists. Save to a new path, or remove it first")
            target.parent.mkdir(parents=True, exist_ok=True)
            workspace = Path(mkdtemp(prefix=f".{target.name}.", dir=target.parent))
            try:
                self.read(lambda _: self._copy_to(workspace / "copy"))
                with suppress(FileNotFoundError):
                    target.rmdir()
                (workspace / "copy").rename(target)
            finally:
                shutil.rmtree(workspace)
        except OSError as error:
            raise DatabaseError(f"{target} cannot be written: {error}") from error

    def _copy_to(self, folder: Path) -> None:
        (folder / INDEX).mkdir(parents=True, exist_ok=True)
        with self.catalog.connection.between_writes() as sql:
            slices = self._current().slices
            with closing(sqlite3.connect(folder / CATALOG)) as copy:
                sql.backup(copy, pages=4096, progress=lambda *_: None)  # a chance for Ctrl-C
                copy.execute("PRAGMA journal_mode = WAL")
        for piece in slices:
            piece.segment.save(folder / INDEX / piece.stamp.file_name)

    def close(self) -> None:
        if self._unindexed and self.files.writable:
            self._tidy()
        self.catalog.connection.close()
        self._snapshot = None
        self._caches.clear()
        self._index = Index(self.catalog, self.files)
