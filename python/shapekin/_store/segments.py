"""Segments, and the files in `index/` that hold them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapekin._base.types import Bools, Integers
from shapekin._core.search import DamagedSegment, Segment, SegmentBuilder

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
    """A segment, with which of its shapes were still stored at generation `seen`."""

    def __init__(self, stamp: Stamp, segment: Segment, on_disk: bool) -> None:
        self.stamp, self.segment, self.on_disk = stamp, segment, on_disk
        # A batch is indexed as it is added, so it may hold a shape that its own commit replaced.
        self.seen = stamp.generation - 1
        self.alive: Bools = np.ones(len(segment), bool)
        self.count = len(segment)
        # For a condition of `where`, the generation it was looked up in and who met it.
        self.filters: dict[object, tuple[int, Bools]] = {}

    @cached_property
    def rows(self) -> Integers:
        return self.segment.rows()

    @cached_property
    def kinds(self) -> tuple[Bools, Bools]:
        return self.segment.kinds()

    def mark_removed(self, removed: Integers, generation: int) -> None:
        removed = removed[(self.stamp.after < removed) & (removed <= self.stamp.last)]
        if len(removed):
            # A new array, since a search may be using the old one.
            self.alive = self.alive & ~np.isin(self.rows, removed)
            self.count = int(np.count_nonzero(self.alive))
        self.seen = generation


class SegmentFiles:
    """The index folder. Segments are written and deleted only under the catalog's write lock."""

    def __init__(self, folder: Path | None, writable: bool, uuid: bytes) -> None:
        self.folder, self.writable, self._uuid = folder, writable and folder is not None, uuid

    def _sealed(self, stamp: Stamp) -> bytes:
        return self._uuid + stamp.file_name.encode()

    def _names(self) -> list[re.Match[str]]:
        """Our files, unfinished ones included. Other files are left alone."""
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
        with suppress(OSError, DamagedSegment):
            return LiveSegment(
                stamp, Segment(self.folder / stamp.file_name, self._sealed(stamp)), True
            )
        return None

    def can_write(self) -> bool:
        if self.folder is not None and self.writable:
            with suppress(OSError):
                self.folder.mkdir(exist_ok=True)
                return os.access(self.folder, os.W_OK)
        return False

    def write(self, builder: SegmentBuilder, stamp: Stamp) -> LiveSegment | None:
        """None if the file cannot be written, which is no error: the index is only a cache."""
        if self.folder is None or not self.can_write():
            return None
        draft = f"{stamp.file_name}.tmp"
        try:
            builder.write(self.folder / draft, self._sealed(stamp))
            (self.folder / draft).replace(self.folder / stamp.file_name)
        except OSError:
            self.delete(draft)
            return None
        return self.open(stamp)

    def in_memory(self, builder: SegmentBuilder, stamp: Stamp) -> LiveSegment:
        return LiveSegment(stamp, builder.in_memory(self._sealed(stamp)), on_disk=False)

    def keep_only(self, segments: Iterable[LiveSegment]) -> None:
        kept = {live.stamp.file_name for live in segments if live.on_disk}
        for name in {match[0] for match in self._names()} - kept:
            self.delete(name)

    def delete(self, name: str) -> None:
        if self.folder is not None:
            with suppress(OSError):
                (self.folder / name).unlink()
