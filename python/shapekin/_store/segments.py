"""Segments, and the files in `index/` that hold them."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapekin._core.search import DamagedSegment, Segment, SegmentBuilder
from shapekin._types import Flags, Integers

_FILE_NAME = re.compile(r"(\d{1,18})-(\d{1,18})-(\d{1,18})-([0-9a-f]{1,15})\.segment(\.\w+\.tmp)?")


class Stamp(NamedTuple):
    """A segment holds the rows after `after` and up to `last`, as they stood at one commit."""

    after: int
    last: int
    generation: int
    token: int

    @property
    def file_name(self) -> str:
        return f"{self.after}-{self.last}-{self.generation}-{self.token:x}.segment"

    def supersedes(self, other: "Stamp") -> bool:
        if (self.after, self.last) == (other.after, other.last):
            return self.generation > other.generation
        return self.after <= other.after and other.last <= self.last


class Slice:
    """A segment, with which of its shapes were still stored at generation `seen`."""

    def __init__(self, stamp: Stamp, segment: Segment, on_disk: bool) -> None:
        self.stamp, self.segment, self.on_disk = stamp, segment, on_disk
        self.seen = stamp.generation
        self.alive: Flags = np.ones(len(segment), bool)
        self.count = len(segment)

    @cached_property
    def rows(self) -> Integers:
        return self.segment.rows()

    @cached_property
    def kinds(self) -> tuple[Flags, Flags]:
        return self.segment.kinds()

    def strike(self, removed: Integers, generation: int) -> None:
        removed = removed[(self.stamp.after < removed) & (removed <= self.stamp.last)]
        if len(removed):
            # A new array, since a search may be using the old one.
            self.alive = self.alive & ~np.isin(self.rows, removed)
            self.count = int(np.count_nonzero(self.alive))
        self.seen = generation


class SegmentFiles:
    """The index folder. It is only a cache, so whatever cannot be written is kept in memory."""

    def __init__(self, folder: Path | None, writable: bool, uuid: bytes) -> None:
        self.folder, self.writable, self._uuid = folder, writable and folder is not None, uuid

    def _sealed(self, stamp: Stamp) -> bytes:
        return self._uuid + stamp.file_name.encode()

    def listing(self) -> dict[str, Stamp]:
        """Our files by name, those still being written included. Other files are left alone."""
        found = {}
        with suppress(OSError):
            for file in self.folder.iterdir() if self.folder else ():
                if match := _FILE_NAME.fullmatch(file.name):
                    after, last, generation = map(int, match.groups()[:3])
                    found[file.name] = Stamp(after, last, generation, int(match[4], 16))
        return found

    def open(self, stamp: Stamp) -> Slice | None:
        assert self.folder is not None
        with suppress(OSError, DamagedSegment):
            return Slice(stamp, Segment(self.folder / stamp.file_name, self._sealed(stamp)), True)
        return None

    def keep(self, builder: SegmentBuilder, stamp: Stamp) -> Slice:
        if self.folder is not None and self.writable:
            draft = f"{stamp.file_name}.{os.urandom(4).hex()}.tmp"
            try:
                with suppress(OSError):
                    self.folder.mkdir(exist_ok=True)
                    builder.write(self.folder / draft, self._sealed(stamp))
                    (self.folder / draft).replace(self.folder / stamp.file_name)
                    if written := self.open(stamp):
                        return written
            finally:
                self.delete(draft)
        return Slice(stamp, builder.in_memory(self._sealed(stamp)), on_disk=False)

    def delete(self, name: str) -> None:
        if self.folder is not None and self.writable:
            with suppress(OSError):
                (self.folder / name).unlink()
