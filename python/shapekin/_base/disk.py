"""Making files and folders so that they appear whole, and outlast a loss of power."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from shapekin._base.cleanup import run_then

T = TypeVar("T")

# Readers of folders pass over names that start with a dot.
DRAFT_PREFIX = ".making-"


def flush(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    if sys.platform == "win32" and path.is_dir():
        return  # Windows cannot open a folder, and journals its names anyway.
    # Some file systems cannot flush a folder. SQLite ignores that too.
    with suppress(*([OSError] if path.is_dir() else [])):
        handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(handle)
            if sys.platform == "darwin":
                import fcntl

                # On macOS, fsync leaves the data in the drive's own cache.
                with suppress(OSError):
                    fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
        finally:
            os.close(handle)


def make_folder(folder: Path) -> None:
    """Make a folder and any that are missing above it, and flush their names."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush(folder.parent)


def create_whole(target: Path, fill: Callable[[Path], T]) -> T:
    """Have `fill` make a file or folder at another path, and then give it the name `target`.

    If anything fails, nothing is left behind. A file replaces a file, and a folder only an empty
    folder. `fill` flushes whatever it puts inside a folder.
    """
    nearest = next(folder for folder in target.absolute().parents if folder.exists())
    workspace = nearest / f"{DRAFT_PREFIX}{os.urandom(6).hex()}"

    def fill_and_rename() -> T:
        workspace.mkdir()
        draft = workspace / target.name
        result = fill(draft)
        flush(draft)
        make_folder(target.parent)
        if draft.is_dir() and target.is_dir():
            target.rmdir()
        draft.replace(target)
        flush(target.parent)
        return result

    return run_then(fill_and_rename, lambda: shutil.rmtree(workspace, ignore_errors=True))
