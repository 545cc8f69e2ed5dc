"""The files of a folder, in an order that is the same everywhere."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath

PICTURE_SUFFIXES = [".jpg", ".png", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif"]
PICTURE_SUFFIXES += [".jfif", ".jp2", ".pbm", ".pgm", ".pnm", ".ppm"]
# What operating systems leave in folders, besides names that start with a dot.
LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def is_litter(name: str) -> bool:
    """Whether a file or folder is the system's and not the user's."""
    return name.startswith(".") or name.lower() in LITTER


def walk(folder: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file at any depth, by name. A folder that cannot be listed is given like a file."""
    resolved = folder.resolve()
    # A link back to a folder that is being read would be followed for ever.
    if resolved in ancestors:
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted((entry.name, entry.is_dir()) for entry in scan)
    except OSError:
        if not ancestors:
            raise
        yield folder
        return
    for name, is_folder in entries:
        if is_litter(name):
            continue
        if is_folder:
            yield from walk(folder / name, (*ancestors, resolved))
        else:
            yield folder / name


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files with these suffixes, by name, without those of subfolders.

    This looks for companions, so a folder that is missing or cannot be listed simply has none.
    """
    try:
        with os.scandir(folder) as scan:
            names = [
                entry.name
                for entry in scan
                if entry.name.lower().endswith(suffixes) and entry.is_file()
            ]
    except OSError:
        return []
    return [folder / name for name in sorted(names) if not is_litter(name)]


def nearest_folder(path: Path, name: str) -> Path | None:
    """The innermost folder of this name that holds the path, at any depth."""
    if name not in path.parts[:-1]:
        return None
    return next(folder for folder in path.parents if folder.name == name)


def with_folder_renamed(path: Path, old: str, new: str) -> Path | None:
    """The path with its innermost folder named `old` renamed, if it has one."""
    before, found, after = str(path).rpartition(f"{os.sep}{old}{os.sep}")
    return Path(before + os.sep, new, after) if found else None


def has_picture_suffix(path: PurePath) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES
