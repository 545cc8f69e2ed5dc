"""The folders of a sharded database, and the tasks that workers run on one of them."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from shapekin._base.errors import DatabaseError, Skipped
from shapekin._base.types import OnError
from shapekin._shape.shape import Shape
from shapekin._store.catalog import RowRemoved
from shapekin._store.layout import CATALOG, CLUTTER, open_catalog
from shapekin._store.snapshot import Snapshot
from shapekin._store.store import Store, retry_on_damage
from shapekin._store.transaction import Entry
from shapekin.distributed._joined import JoinedSnapshot

T = TypeVar("T")

SHARDS, DRAFT = "shards", ".making-"
CHANGED = "the shards were changed while their shapes were being compared. Try again"


def find_or_make(root: Path, count: int) -> list[Path]:
    """The shards under `root`. If it is empty or absent, `count` of them are made."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in root.iterdir() if not entry.name.startswith(DRAFT)}
        if not names - CLUTTER:
            _make(root, count)
        found = (re.fullmatch(r"\d+-of-(\d+)", one.name) for one in root.glob(f"{SHARDS}/*"))
        counts = {int(match[1]) for match in found if match}
    except OSError as error:
        raise DatabaseError(f"{root} cannot be opened: {error.strerror}") from error
    if len(counts) != 1:
        raise DatabaseError(
            f"{root} is not a sharded shapekin database. "
            "For a new one, name an empty folder or one that does not exist"
        )
    folders = _folders(root, *counts)
    for folder in folders:
        last_row(folder)  # to find a missing or damaged shard at once
    return folders


def _folders(root: Path, count: int) -> list[Path]:
    return [root / SHARDS / f"{number}-of-{count}" for number in range(count)]


def _make(root: Path, count: int) -> None:
    """All shards appear together, so one that is missing later has been lost."""
    draft = Path(mkdtemp(prefix=DRAFT, dir=root))
    try:
        for folder in _folders(draft, count):
            open_catalog(folder, False, [], many_hosts=True).close()
        (draft / SHARDS).rename(root / SHARDS)
    except OSError:
        if not (root / SHARDS).exists():  # else another client came first
            raise
    finally:
        shutil.rmtree(draft)


def _open(folder: Path) -> closing[Store]:
    if not (folder / CATALOG).exists():
        raise DatabaseError(
            f"the shard {folder} is missing. Every worker must see the same files under that path"
        )
    return closing(Store(folder, False, []))


def read(folder: Path, work: Callable[[Snapshot], T]) -> T:
    with _open(folder) as store:
        return store.read(work)


def read_all(folders: Sequence[Path], work: Callable[[JoinedSnapshot], T]) -> T:
    with ExitStack() as opened:
        stores = [opened.enter_context(_open(folder)) for folder in folders]
        try:
            return retry_on_damage(
                stores, lambda: work(JoinedSnapshot([one.read(lambda now: now) for one in stores]))
            )
        except RowRemoved:
            raise DatabaseError(CHANGED) from None


def last_row(folder: Path) -> int:
    with _open(folder) as store:
        return store.catalog.head().last_row


def add(
    folder: Path, on_error: OnError, replace: bool, *batches: Sequence[Entry]
) -> dict[int, Skipped]:
    """One transaction, which may have been run before. The refused entries, by `least_row`."""
    refused = {}
    with _open(folder) as store, store.transaction(index_now=True) as transaction:
        for batch in batches:
            rows = store.catalog.rows_of([str(entry.key) for entry in batch])
            if replace:
                new = [entry for entry in batch if rows.get(str(entry.key), 0) < entry.least_row]
            else:
                stored = dict(zip(rows, store.catalog.shapes_at([*rows.values()]), strict=True))
                new = [entry for entry in batch if not _is(entry, stored.get(str(entry.key)))]
            for entry, outcome in zip(new, transaction.add(new, replace), strict=True):
                if isinstance(outcome, ValueError) and on_error == "raise":
                    raise ValueError(f"{outcome}. Nothing was added to the shard {folder.name}")
                if isinstance(outcome, ValueError):
                    refused[entry.least_row] = Skipped(str(entry.key), str(outcome))
    return refused


def _is(entry: Entry, stored: Shape | None) -> bool:
    given = entry.shape
    return (
        stored is not None
        and (given._packed, given.y_axis, given.units)
        == (stored._packed, stored.y_axis, stored.units)
        and entry.metadata == json.dumps(stored.metadata)
    )
