"""The databases and shapes that a command's arguments name."""

import os
from pathlib import Path
from typing import Any

from shapekin._database import ShapeDatabase
from shapekin._errors import ShapeError, Skipped
from shapekin._shape import Shape
from shapekin.readers import read
from shapekin.readers._files import Failure, absolute, read_file
from shapekin.readers._source import Options


def open_database(path: Path) -> ShapeDatabase:
    """One that exists. It is opened to write where that is allowed, so that caches are kept."""
    if not path.exists():
        raise ValueError(f"there is no database at {path}. Make one with: shapekin add DB PATH")
    with ShapeDatabase(path, readonly=True):
        return ShapeDatabase(path, readonly=not os.access(path, os.W_OK))


def stored_shape(db: ShapeDatabase, key: str) -> Shape:
    try:
        return db[key]
    except KeyError:
        raise ValueError(f"the database has no key {key!r}") from None


def split_item(argument: str) -> tuple[Path, str]:
    """FILE#ITEM as the file and "#ITEM". A file's own name may have "#" in it."""
    for cut in reversed(range(len(argument) + 1)):
        if argument[cut : cut + 1] in ("", "#") and Path(argument[:cut]).is_file():
            return Path(argument[:cut]), argument[cut:]
    return Path(argument), ""


def one_shape(argument: str, options: dict[str, Any]) -> Shape:
    """The shape in FILE, or the one that `add` would key FILE#ITEM."""
    path, item = split_item(argument)
    path.stat()
    if path.is_dir():
        raise ShapeError(f"{path} is a folder, and one shape was expected. Name a file")
    if item:
        return _item(path, path.name + item, options)
    outcomes = read_file(absolute(path), path.name, Options(**options), one=True)
    shapes = [outcome for outcome in outcomes if isinstance(outcome, Shape)]
    for outcome in outcomes:
        if isinstance(outcome, Failure) or (isinstance(outcome, Skipped) and not shapes):
            raise ShapeError(f"{outcome.item}: {outcome.reason}")
    if len(shapes) > 1:
        raise ShapeError(
            f"{path.name} holds {len(shapes)} shapes, and one was expected. "
            f"Name one, such as {shapes[0].key}, or match them all with --each"
        )
    return shapes[0]


def _item(path: Path, key: str, options: dict[str, Any]) -> Shape:
    shapes = {shape.key: shape for shape in read(path, **options)}
    if key not in shapes:
        known = ", ".join(map(str, list(shapes)[:3])) + ", ..." * (len(shapes) > 3)
        raise ShapeError(f"there is no {key}. The file holds {known or 'no shapes'}")
    return shapes[key]
