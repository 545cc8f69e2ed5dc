"""Arrays about the stored shapes that are kept from commit to commit, in memory and in `index/`.

A row's shape never changes, so what is known of a row stays true. Any earlier state can thus be
brought up to date by looking only at the rows that were added or removed since.
"""

import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from shapekin._base.types import Integers
from shapekin._core import __version__
from shapekin._core.search import DESCRIPTOR_VERSION
from shapekin._store.snapshot import Snapshot

# Raise this when the meaning of any cached array changes.
FORMAT_VERSION = 1
# How many states are kept. Each filter and set of options has its own. A neighbour graph takes two
# states, and 500 bytes a shape.
MAX_STATES = 12
# A state's file is rewritten once it lacks both this many rows and this share of all rows. Lower
# values rewrite a large file for each small change; higher ones leave the next process more to
# redo.
MIN_UNSAVED = 32
MIN_UNSAVED_SHARE = 0.002


class State(Protocol):
    """A named tuple of arrays about the shapes in `rows`."""

    @property
    def rows(self) -> Integers: ...
    def __iter__(self) -> Iterator[Any]: ...


S = TypeVar("S", bound=State)


def cached_state(
    snapshot: Snapshot, kind: type[S], settings: object, update: Callable[[S | None], S]
) -> S:
    """Pass the last state for these settings, if any, through `update`, and keep the result."""
    states: dict[str, tuple[S, Integers]] = snapshot.caches.setdefault(__name__, {})
    name = f"{kind.__name__.lower()}-{_digest(settings)}.graph"
    if last := states.get(name):
        old, saved_rows = last
        state = update(old)
    else:
        loaded = _load(snapshot, name, kind)
        state = update(loaded)
        saved_rows = loaded.rows if loaded else np.empty(0, np.int64)
    if state.rows is not saved_rows and snapshot.files.writable:
        unsaved = len(np.setxor1d(state.rows, saved_rows, assume_unique=True))
        if unsaved >= max(MIN_UNSAVED, MIN_UNSAVED_SHARE * len(state.rows)):
            _save(snapshot, name, state)
            saved_rows = state.rows
    states.pop(name, None)
    states[name] = state, saved_rows
    for unused in list(states)[:-MAX_STATES]:
        states.pop(unused, None)
    return state


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]


def _fingerprint(snapshot: Snapshot, name: str) -> str:
    """Tells this database's file from another's, and from one that other code wrote."""
    return _digest((name, snapshot.catalog.uuid, __version__, DESCRIPTOR_VERSION, FORMAT_VERSION))


def _load(snapshot: Snapshot, name: str, kind: Callable[..., S]) -> S | None:
    if snapshot.files.folder is None:
        return None
    try:
        with zipfile.ZipFile(snapshot.files.folder / name) as archive:
            # Reading a member whole checks its CRC before NumPy believes any of it.
            fingerprint, commit, *arrays = (
                np.load(BytesIO(archive.read(member))) for member in archive.namelist()
            )
        state = kind(*arrays)
    except Exception:  # a damaged archive fails in many ways, and the cure is always to rebuild
        return None
    is_ours = str(fingerprint) == _fingerprint(snapshot, name) and snapshot.catalog.has_commit(
        *commit.tolist()
    )
    return state if is_ours else None


def _save(snapshot: Snapshot, name: str, state: State) -> None:
    folder = snapshot.files.folder
    head = snapshot.head
    assert folder is not None
    draft = f"{name}.{os.urandom(4).hex()}.tmp"
    try:
        with suppress(OSError):  # it is only a cache
            with (folder / draft).open("wb") as file:
                np.savez(file, _fingerprint(snapshot, name), [head.generation, head.token], *state)
            (folder / draft).replace(folder / name)
            for old in sorted(folder.glob("*.graph*"), key=_modified)[:-MAX_STATES]:
                snapshot.files.delete(old.name)
    finally:
        snapshot.files.delete(draft)


def _modified(file: Path) -> int:
    return file.stat().st_mtime_ns
