"""The files of a folder, in an order that is the same everywhere."""

import os
from collections.abc import Iterator
from pathlib import Path

PICTURE_SUFFIXES = [".jpg", ".png", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif"]
PICTURE_SUFFIXES += [".jfif", ".jp2", ".pbm", ".pgm", ".pnm", ".ppm"]
# What operating systems leave in folders, besides names that start with a dot.
LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in LITTER


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file at any depth, by name. A folder that cannot be listed is given like a file."""
    place = folder.resolve()
    if place in above:  # a link back to a folder that is being read
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted((entry.name, entry.is_dir()) for entry in scan)
    except OSError:
        if not above:
            raise
        yield folder
        return
    for name, is_folder in entries:
        if not is_litter(name):
            yield from walk(folder / name, (*above, place)) if is_folder else [folder / name]


def with_folder_renamed(path: Path, old: str, new: str) -> list[Path]:
    """The path with its last folder named `old` renamed, if it has one."""
    before, found, after = str(path).rpartition(f"{os.sep}{old}{os.sep}")
    return [Path(before + os.sep, new, after)] if found else []
