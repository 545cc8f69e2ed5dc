"""One file's items as keyed shapes, whatever its format."""

from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from shapekin._errors import ShapeError, Skipped
from shapekin._shape import Shape
from shapekin._types import Metadata
from shapekin.readers._source import Faulty, ForeignFileError, Found, NotAShape, Options

PICTURE_SUFFIXES = ".avif .bmp .gif .jfif .jp2 .jpeg .jpg .pbm .pgm .png .pnm .ppm .tif .tiff .webp"
READERS = dict.fromkeys(PICTURE_SUFFIXES.split(), "picture")


@dataclass
class Failure:
    """A file or item that should have given a shape."""

    item: str
    reason: str
    cause: Exception | None = None

    def error(self) -> ShapeError:
        error = ShapeError(f"{self.item}: {self.reason}")
        error.__cause__ = self.cause
        return error


Outcome: TypeAlias = Shape | Skipped | Failure


def read_file(
    path: Path, name: str, options: Options, *, folder: str | None = None, one: bool = False
) -> list[Outcome]:
    """Everything in a file, keyed from `name`. `folder` is given for a file met in a folder."""
    try:
        items = _items(path, options, folder is not None, one)
    except ForeignFileError as error:
        return [Failure(name, str(error)) if folder is None else Skipped(name, str(error))]
    except ShapeError as error:
        return [Failure(name, str(error))]
    except Exception as error:  # each library has its own errors for a damaged file, and strays
        return [Failure(name, f"it cannot be read ({str(error) or type(error).__name__})", error)]

    origin: Metadata = {"source": str(path)} | ({"folder": folder} if folder else {})
    outcomes: list[Outcome] = []
    for key, item in zip(_keys(name, items), items, strict=True):
        if isinstance(item, Found):
            outcomes.append(_shape(item, key, origin))
        else:
            outcomes.append((Skipped if isinstance(item, NotAShape) else Failure)(key, item.reason))
    return outcomes


def _items(
    path: Path, options: Options, in_folder: bool, one: bool
) -> list[Found | NotAShape | Faulty]:
    module = READERS.get(path.suffix.lower(), None if in_folder else "picture")
    if module is None:
        raise ForeignFileError("it is not of a format that holds shapes")
    reader = import_module(f"shapekin.readers.{module}")
    read = getattr(reader, "read_one", reader.read) if one else reader.read
    return list(read(path, options)) or [NotAShape(None, "it holds no shapes")]


def _keys(name: str, items: list[Found | NotAShape | Faulty]) -> list[str]:
    """The file's name for its only shape; otherwise that, "#" and each item's id or number."""
    candidates = sum(not isinstance(item, NotAShape) for item in items)
    keys, number = [], 0
    uses: Counter[str] = Counter()
    for item in items:
        number += not isinstance(item, NotAShape)
        if item.id is not None:
            key = f"{name}#{item.id}"
        elif isinstance(item, NotAShape):
            keys.append(name)
            continue
        else:
            key = name if candidates == 1 else f"{name}#{number}"
        while uses[key]:
            uses[key] += 1
            key = f"{key}~{uses[key]}"
        uses[key] = 1
        keys.append(key)
    return keys


def _shape(found: Found, key: str, origin: Metadata) -> Shape | Failure:
    try:
        shape = Shape.from_contours(found.contours, found.closed)
    except ShapeError as error:
        return Failure(key, str(error))
    return Shape._restore(shape._packed, key, found.metadata | origin, found.y_axis, found.units)


def read_shape(path: Path) -> Shape:
    """The one shape in a file."""
    path.stat()
    if path.is_dir():
        raise ShapeError(f"{path} is a folder, and one shape was expected. Use shapekin.read()")
    outcomes = read_file(absolute(path), path.name, Options(), one=True)
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise outcome.error()
    shapes = [outcome for outcome in outcomes if isinstance(outcome, Shape)]
    if len(shapes) > 1:
        raise ShapeError(
            f"{path.name} holds {len(shapes)} shapes, and one was expected. "
            "Use shapekin.read() to get them all"
        )
    if not shapes:
        raise ShapeError(next(": ".join(item) for item in outcomes if isinstance(item, Skipped)))
    return shapes[0]


def absolute(path: Path) -> Path:
    """One spelling for each place. A link keeps its own name, which tells its format."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
