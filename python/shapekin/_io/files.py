"""One file's items as keyed shapes, whatever its format."""

import stat
from collections import Counter
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from shapekin._base.errors import ShapeError, Skipped
from shapekin._base.messages import Remedy
from shapekin._base.metadata import SOURCE_FIELD
from shapekin._base.threads import interruptibly
from shapekin._base.types import Metadata
from shapekin._io.annotated import AnnotatedPictures
from shapekin._io.suffixes import PICTURE_READER, READERS, missing_library
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.items import BrokenItem, ForeignFileError, Item, OtherItem, ShapeItem
from shapekin._io.support.options import ReadOptions
from shapekin._shape.shape import Shape

# These formats list bare outlines, and have no other way to state a hole than one inside another.
OUTLINE_SUFFIXES = (".csv", ".tab", ".tps", ".tsv", ".xy")
# No library spends long on a file of this size. With less, starting a thread doubles the time of a
# small mask; with more, a well-compressed picture delays Ctrl-C.
QUICK_FILE_BYTES = 1 << 15


@dataclass
class Failure:
    """A file or item that should have given a shape."""

    item: str
    reason: str
    cause: Exception | None = None

    def error(self) -> ShapeError:
        error = ShapeError(f"{self.item}: ", self.reason)
        error.__cause__ = self.cause
        return error


Outcome: TypeAlias = Shape | Skipped | Failure


def read_file(
    path: Path,
    name: str,
    options: ReadOptions,
    *,
    root: Path | None = None,
    one: bool = False,
    annotated: AnnotatedPictures | None = None,
) -> list[Outcome]:
    """Everything in a file, keyed from `name`.

    `root` is the folder in which the file was met. `one` says that a single shape is expected.
    """
    name = coerced_json(name)
    try:
        items = _items(path, options, root, one, annotated)
    except ForeignFileError as error:
        return [Failure(name, error.message) if root is None else Skipped(name, error.message)]
    except ShapeError as error:
        return [Failure(name, error.message)]
    except OSError as error:
        return [Failure(name, f"it cannot be read ({error})", error)]
    except ModuleNotFoundError as error:
        if advice := missing_library(error):
            return [Failure(name, f"reading it {advice}", error)]
        raise
    origin: Metadata = {SOURCE_FIELD: coerced_json(str(path))}
    if root is not None:
        origin["folder"] = coerced_json("/".join(path.parts[len(root.parts) : -1]))
    return keyed_outcomes(name, items, origin, options)


def read_single_file(
    path: Path, name: str, options: ReadOptions, *, one: bool = False
) -> list[Outcome]:
    """`read_file`, on another thread if the file might keep Ctrl-C waiting."""
    read = partial(read_file, path, name, options, one=one)
    is_large = path.is_file() and path.stat().st_size > QUICK_FILE_BYTES
    return interruptibly(read) if is_large else read()


def keyed_outcomes(
    name: str, items: list[Item], origin: Metadata, options: ReadOptions
) -> list[Outcome]:
    """What becomes of each item of one file. `origin` is added to every shape's metadata."""
    keyed = zip(_keys(name, items), items, strict=True)
    return [_outcome(key, item, origin, options) for key, item in keyed]


def _items(
    path: Path,
    options: ReadOptions,
    root: Path | None,
    one: bool,
    annotated: AnnotatedPictures | None,
) -> list[Item]:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise ShapeError("the folder cannot be listed")
    module = READERS.get(path.suffix.lower(), PICTURE_READER if root is None else None)
    if module is None or not stat.S_ISREG(mode):
        raise ForeignFileError("it is not of a format that holds shapes")
    if module == PICTURE_READER and annotated and (reason := annotated.why_not_traced(path)):
        raise ForeignFileError(reason)
    reader = import_module(f"shapekin._io.{module}")
    read = getattr(reader, "read_one", reader.read) if one or options.one_shape else reader.read
    items: list[Item] = list(read(path, options)) or [OtherItem(None, "it holds no shapes")]
    if options.one_shape:
        # This import is put off because it loads Shapely.
        from shapekin._io.one_shape import as_one_shape

        return as_one_shape(items, nested_are_holes=path.suffix.lower() in OUTLINE_SUFFIXES)
    return items


def _keys(name: str, items: list[Item]) -> list[str]:
    """The file's name for its only shape; otherwise that, "#" and each item's id or position."""
    shapes = sum(not isinstance(item, OtherItem) for item in items)
    keys = []
    uses: Counter[str] = Counter()
    for position, item in enumerate(items, 1):
        alone = len(items) == 1 if isinstance(item, OtherItem) else shapes == 1
        if isinstance(item, ShapeItem) and item.id_is_key:
            alone = False
        key = name if alone else f"{name}#{coerced_json(item.id) or position}"
        while uses[key]:
            uses[key] += 1
            key = f"{key}~{uses[key]}"
        uses[key] = 1
        keys.append(key)
    return keys


def _outcome(key: str, item: Item, origin: Metadata, options: ReadOptions) -> Outcome:
    if not isinstance(item, ShapeItem):
        return (Failure if isinstance(item, BrokenItem) else Skipped)(key, item.reason)
    try:
        shape = Shape.from_contours(item.contours, item.closed)
    except ShapeError as error:
        return Failure(key, error.message)
    metadata = {
        f"original_{field}" if field in origin else field: value
        for field, value in coerced_json(item.metadata).items()
    }
    y_axis = options.y_axis or item.y_axis
    units = options.units or item.units
    return Shape._restore(shape._packed, key, metadata | origin, y_axis, units, item.georeference)


def read_shape(path: Path, options: ReadOptions) -> Shape:
    """The one shape in a file."""
    if stat.S_ISDIR(path.stat().st_mode):
        raise ShapeError(f"{path} is a folder, and one shape was expected. Use shapekin.read()")
    outcomes = read_single_file(absolute(path), path.name, options, one=True)
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise outcome.error()
    shapes = [outcome for outcome in outcomes if isinstance(outcome, Shape)]
    if len(shapes) > 1:
        raise ShapeError(
            f"{path.name} holds {len(shapes)} shapes, such as {shapes[0].key}, "
            "and one was expected. ",
            Remedy.READ_EVERY_SHAPE,
        )
    if not shapes:
        first = next(outcome for outcome in outcomes if isinstance(outcome, Skipped))
        raise ShapeError(f"{first.item}: ", first.reason)
    return shapes[0]


def absolute(path: Path) -> Path:
    """One spelling for each place. A link keeps its own name, which tells its format."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
