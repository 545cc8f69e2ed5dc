"""The sequence that `read` returns."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import filterfalse
from pathlib import Path
from typing import TypeAlias, overload

from shapekin._base.errors import Skipped
from shapekin._base.progress import progress
from shapekin._base.threads import map_ahead
from shapekin._base.types import OnError
from shapekin._io.annotated import AnnotatedPictures
from shapekin._io.files import Failure, Outcome, read_file, read_single_file
from shapekin._io.shapefile_parts import is_part_of_shapefile
from shapekin._io.support.folders import walk
from shapekin._io.support.options import ReadOptions
from shapekin._shape.shape import Shape

PathTest: TypeAlias = Callable[[Path], bool]

# A loop keeps what it read for the next use, unless that is more than this many bytes. A lower
# limit reads small folders twice, and a higher one holds large ones in memory.
KEPT_BYTES = 16 << 20
# About what a shape's key, metadata and Python object take.
BYTES_BESIDE_POINTS = 500


class ShapeSequence(Sequence[Shape]):
    """The shapes of a file or folder, read as they are used.

    A loop holds only a few files in memory at a time. `len` and indexing keep what they read.
    """

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        on_error: OnError,
        prefix: str,
        include: PathTest | None,
    ) -> None:
        self._path = path
        self._options = options
        self._on_error = on_error
        self._prefix = prefix
        self._include = include
        self._only: PathTest | None = None
        self._members: list[Path] | None = None  # the folder's files, if only some are to be read
        self._kept: list[Shape] = []  # the first shapes, or all of them once complete
        self._rest: Iterator[Shape] | None = None
        self._complete = False
        self._skipped: list[Skipped] | None = None

    @property
    def skipped(self) -> list[Skipped]:
        """What was passed over, and why. This reads to the end, if that has not been done yet."""
        if self._skipped is None:
            for _ in self:
                pass
        return self._skipped or []

    def skipping_errors(self) -> "ShapeSequence":
        """The same shapes, as if they had been read with `on_error="skip"`."""
        lenient = copy(self)
        lenient._on_error = "skip"
        return lenient

    def only(self, wanted: PathTest) -> "ShapeSequence":
        """The shapes of the files that `wanted` accepts, each read as it is among all the files."""
        fewer = self._unread()
        earlier = self._only or _any_path
        fewer._only = lambda path: earlier(path) and wanted(path)
        return fewer

    def parts(self, most: int) -> list["ShapeSequence"]:
        """Up to `most` sequences that give these shapes in turn. No file is opened."""
        if not self._path.is_dir():
            return [self]
        members = list(_members(self._path, self._include, self._only))
        size = max(1, math.ceil(len(members) / most))
        parts = []
        for start in range(0, len(members), size):
            parts.append(self._unread())
            parts[-1]._members = members[start : start + size]
        return parts

    def _unread(self) -> "ShapeSequence":
        fresh = copy(self)
        fresh._start_again()
        fresh._complete, fresh._skipped = False, None
        return fresh

    def __iter__(self) -> Iterator[Shape]:
        if self._complete:
            yield from self._kept
            return
        # Take over from where indexing stopped.
        kept = self._kept
        rest = self._rest or self._shapes()
        self._start_again()
        yield from kept
        size = 0
        for shape in rest:
            size += len(shape._packed) + BYTES_BESIDE_POINTS
            if size <= KEPT_BYTES:
                kept.append(shape)
            yield shape
        if size <= KEPT_BYTES:
            self._kept = kept
            self._rest = None
            self._complete = True

    def __len__(self) -> int:
        return len(self._first(None))

    def __bool__(self) -> bool:
        return bool(self._first(1))

    @overload
    def __getitem__(self, index: int) -> Shape: ...
    @overload
    def __getitem__(self, index: slice) -> list[Shape]: ...
    def __getitem__(self, index: int | slice) -> Shape | list[Shape]:
        if not isinstance(index, slice):
            return self._first(index + 1 if index >= 0 else None)[index]
        forward = all((bound or 0) >= 0 for bound in (index.start, index.stop, index.step))
        return self._first(index.stop if forward else None)[index]

    def __repr__(self) -> str:
        count = f"{len(self._kept)} " if self._complete else ""
        return f"<{count}shapes of {str(self._path)!r}>"

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | ({} if self._complete else {"_kept": [], "_rest": None})

    def _first(self, count: int | None) -> list[Shape]:
        """At least `count` shapes, if there are as many."""
        try:
            while not self._complete and (count is None or len(self._kept) < count):
                self._rest = self._rest or self._shapes()
                shape = next(self._rest, None)
                if shape is None:
                    self._rest = None
                    self._complete = True
                else:
                    self._kept.append(shape)
        except BaseException:
            self._start_again()
            raise
        return self._kept

    def _start_again(self) -> None:
        self._kept = []
        self._rest = None

    def _shapes(self) -> Iterator[Shape]:
        skipped = []
        for outcomes in self._files():
            for outcome in outcomes:
                if isinstance(outcome, Shape):
                    yield outcome
                elif isinstance(outcome, Failure) and self._on_error == "raise":
                    raise outcome.error()
                else:
                    skipped.append(Skipped(outcome.item, outcome.reason))
        self._skipped = skipped

    def _files(self) -> Iterator[list[Outcome]]:
        """The outcomes of each file in turn."""
        files = read_files(
            self._path, self._options, self._prefix, self._include, self._only, self._members
        )
        for _, outcomes in files:
            yield outcomes


def read_files(
    root: Path,
    options: ReadOptions,
    prefix: str = "",
    include: PathTest | None = None,
    only: PathTest | None = None,
    members: Iterable[Path] | None = None,
) -> Iterator[tuple[Path, list[Outcome]]]:
    """The file `root`, or each file in that folder, with its outcomes. All cores are used.

    A file that fails `include` counts as absent. One that fails `only` is not read, but if it holds
    annotations, it still keeps its pictures from being traced.
    `members` spares listing the folder.
    """
    if not root.is_dir():
        if _is_wanted(root, include, only):
            yield root, read_single_file(root, prefix + root.name, options)
        return

    annotated = AnnotatedPictures(root, options, include)

    def read_member(path: Path) -> tuple[Path, list[Outcome]]:
        name = "/".join(path.parts[len(root.parts) :])
        return path, read_file(path, prefix + name, options, root=root, annotated=annotated)

    paths = _members(root, include, only) if members is None else members
    with progress("Reading", None, "files") as advance:
        for member in map_ahead(read_member, paths, lambda _: True):
            advance(1)
            yield member


def _members(folder: Path, include: PathTest | None, only: PathTest | None) -> Iterator[Path]:
    files = filterfalse(is_part_of_shapefile, walk(folder))
    return (path for path in files if _is_wanted(path, include, only))


def _is_wanted(path: Path, include: PathTest | None, only: PathTest | None) -> bool:
    return (include or _any_path)(path) and (only or _any_path)(path)


def _any_path(path: Path) -> bool:
    return True
