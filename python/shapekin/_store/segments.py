"""Segments, and the files in `index/` that hold them."""

import os
import re
import weakref
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._base.lazy import lazy_property
from shapekin._base.types import Bools, Integers
from shapekin._core.search import DamagedSegment, Segment, SegmentBuilder
from shapekin._store.locks import try_flock

_FILE_NAME = re.compile(r"(\d{1,18})-(\d{1,18})-(\d{1,18})-([0-9a-f]{1,15})\.segment(\.tmp)?")


class Stamp(NamedTuple):
    """A segment holds the rows after `after` and up to `last`, as they stood at one commit."""

    after: int
    last: int
    generation: int
    token: int

    @property
    def file_name(self) -> str:
        return f"{self.after}-{self.last}-{self.generation}-{self.token:x}.segment"


class LiveSegment:
    """A segment, and which of its shapes were still stored (`alive`) at the generation `seen`."""

    def __init__(self, stamp: Stamp, segment: Segment, on_disk: bool) -> None:
        self.stamp = stamp
        self.segment = segment
        self.on_disk = on_disk
        # A batch is indexed as it is added, so it may hold a shape that its own commit replaced.
        self.seen = stamp.generation - 1
        self.alive: Bools = np.ones(len(segment), bool)
        self.count = len(segment)
        # For each condition on metadata: the generation in which it was looked up, and which of the
        # shapes met it.
        self.filters: dict[object, tuple[int, Bools]] = {}

    @lazy_property
    def rows(self) -> Integers:
        return self.segment.rows()

    @lazy_property
    def kinds(self) -> tuple[Bools, NDArray[np.float32]]:
        return self.segment.kinds()

    def mark_removed(self, removed: Integers, generation: int) -> None:
        removed = removed[(self.stamp.after < removed) & (removed <= self.stamp.last)]
        if len(removed):
            # The array is replaced and not changed, since a search may be using it.
            self.alive = self.alive & ~np.isin(self.rows, removed)
            self.count = int(np.count_nonzero(self.alive))
        self.seen = generation


class SegmentFiles:
    """The index folder. Segments are written and deleted only under the catalog's write lock.

    On a local disk, a deleted file stays readable for whoever has mapped it. On NFS it does not,
    and another host's next read of the mapping would kill its process. So if the folder
    `is_shared`, a reader locks each file that it maps, and a locked file is left for a later writer
    to delete.
    """

    def __init__(
        self, folder: Path | None, writable: bool, uuid: bytes, is_shared: bool = False
    ) -> None:
        self.folder = folder
        self.writable = writable and folder is not None
        self._uuid = uuid
        self._is_shared = is_shared

    def _identity(self, stamp: Stamp) -> bytes:
        """What a segment holds to prove that it is this database's, and has its right name."""
        return self._uuid + stamp.file_name.encode()

    def _names(self) -> list[re.Match[str]]:
        """The segments' files, unfinished ones included. Other files are left alone."""
        with suppress(OSError):
            names = os.listdir(self.folder) if self.folder else []  # noqa: PTH208
            return [match for name in names if (match := _FILE_NAME.fullmatch(name))]
        return []

    def stamps(self) -> set[Stamp]:
        return {
            Stamp(int(after), int(last), int(generation), int(token, 16))
            for after, last, generation, token, unfinished in map(re.Match.groups, self._names())
            if not unfinished and int(after) < int(last)
        }

    def open(self, stamp: Stamp) -> LiveSegment | None:
        assert self.folder is not None
        path = self.folder / stamp.file_name
        with suppress(OSError, DamagedSegment), ExitStack() as handles:
            if self._is_shared:
                file = handles.enter_context(path.open("rb"))
                is_locked = try_flock(file.fileno(), exclusive=False)
                if not (is_locked and os.path.samestat(os.fstat(file.fileno()), path.stat())):
                    return None  # A writer is deleting it, or just has.
            live = LiveSegment(stamp, Segment(path, self._identity(stamp)), on_disk=True)
            weakref.finalize(live, handles.pop_all().close)
            return live
        return None

    def can_write(self) -> bool:
        if self.folder is not None and self.writable:
            with suppress(OSError):
                self.folder.mkdir(exist_ok=True)
                return os.access(self.folder, os.W_OK)
        return False

    def write(self, built: LiveSegment) -> LiveSegment | None:
        """The same segment in a file, or None if none can be written. The index is only a cache."""
        stamp = built.stamp
        if self.folder is None or not (self.can_write() and self.delete(stamp.file_name)):
            return None
        draft = f"{stamp.file_name}.tmp"
        try:
            built.segment.save(self.folder / draft)
            (self.folder / draft).replace(self.folder / stamp.file_name)
        except OSError:
            self.delete(draft)
            return None
        return self.open(stamp)

    def in_memory(self, builder: SegmentBuilder, stamp: Stamp) -> LiveSegment:
        return LiveSegment(stamp, builder.finish(self._identity(stamp)), on_disk=False)

    def keep_only(self, segments: Iterable[LiveSegment]) -> None:
        kept = {live.stamp.file_name for live in segments if live.on_disk}
        for name in {match[0] for match in self._names()} - kept:
            self.delete(name)

    def delete(self, name: str) -> bool:
        """Delete a file unless it is in use, and say whether it is gone."""
        if self.folder is None:
            return True
        path = self.folder / name
        with suppress(OSError), ExitStack() as handles:
            # Windows refuses by itself to delete a file that is open.
            if self._is_shared and os.name != "nt":
                file = handles.enter_context(path.open("r+b"))
                if not try_flock(file.fileno(), exclusive=True):
                    return False
            path.unlink()
        return not path.exists()
