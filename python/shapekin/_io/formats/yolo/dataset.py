"""The files around a YOLO label file: its picture, and the names of its classes.

A data set keeps `labels/` beside `images/`, either above its splits (`labels/train/`) or inside
each of them (`train/labels/`), and a YAML file at its top describes it. Older tools put the labels
beside the pictures, with the names in a text file.
"""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._io.support.folders import (
    PICTURE_SUFFIXES,
    files_in,
    nearest_folder,
    with_folder_renamed,
)
from shapekin._io.support.items import library_errors
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text

USUAL_YAML_NAMES = ("data.yaml", "data.yml", "dataset.yaml", "dataset.yml")
CLASS_LIST_NAMES = ("classes.txt", "obj.names")
SPLITS = ("train", "val", "valid", "validation", "test")

# A description of 20,000 classes is smaller than this. A larger one would take many seconds.
MAX_YAML_BYTES = 1_000_000


class Description(NamedTuple):
    """What a data set says about its labels."""

    path: Path
    # The name of each class, by its number as text.
    names: Mapping[str, str]
    has_key_points: bool = False
    # The names of the folders in the paths that it gives.
    folders: frozenset[str] = frozenset()


def picture_of(labels: Path) -> Path | None:
    """The picture of the same name: under `images/`, beside the file, or beside its folder."""
    places = [with_folder_renamed(labels, "labels", "images"), labels]
    # A model saves its pictures in one folder, and their labels in `labels/` inside that.
    if labels.parent.name == "labels":
        places.append(labels.parent.with_name(labels.name))
    stems = [str(place).removesuffix(labels.suffix) for place in places if place]
    for suffix in (*PICTURE_SUFFIXES, *map(str.upper, PICTURE_SUFFIXES)):
        for stem in stems:
            # Most of these are missing, and making a `Path` of each costs more than the look.
            if os.path.isfile(stem + suffix):  # noqa: PTH113
                return Path(stem + suffix)
    return None


def description_of(labels: Path, options: ReadOptions) -> Description | None:
    """The nearest description of the data set that a label file belongs to."""
    found = _description_in(labels.parent, options)
    labels_folder = nearest_folder(labels, "labels")
    if found or labels_folder is None:
        return found
    top = labels_folder.parent
    found = _description_in(labels_folder, options) or _any_description_in(top, options)
    if found:
        return found
    # One folder higher, a description may just as well be that of a neighbouring set.
    found = _any_description_in(top.parent, options)
    return found if found and (top.name.lower() in SPLITS or top.name in found.folders) else None


def _description_in(folder: Path, options: ReadOptions) -> Description | None:
    """The description under a usual name. The folder may be too large to list for every file."""
    for name in USUAL_YAML_NAMES + CLASS_LIST_NAMES:
        if not os.path.isfile(f"{folder}{os.sep}{name}"):  # noqa: PTH113
            continue
        path = folder / name
        if name in CLASS_LIST_NAMES:
            return _parse_class_list(path, _read(path, options))
        if found := _parse_yaml(path, _read(path, options)):
            return found
    return None


def _any_description_in(folder: Path, options: ReadOptions) -> Description | None:
    """The description under a usual name, or under any name if it has no rival."""
    if found := _description_in(folder, options):
        return found
    descriptions = []
    for path in _yaml_files(folder, folder.stat().st_mtime_ns):
        try:
            found = _parse_yaml(path, _read(path, options))
        except (OSError, ShapeError):
            continue  # Nothing says that this file has to do with the labels.
        if found:
            descriptions.append(found)
    are_agreed = all(
        other.names == descriptions[0].names
        and other.has_key_points == descriptions[0].has_key_points
        for other in descriptions
    )
    return descriptions[0] if descriptions and are_agreed else None


@lru_cache(maxsize=16)
def _yaml_files(folder: Path, modified: int) -> list[Path]:
    """The folder may hold all the pictures too, so it is listed again only once it has changed."""
    return files_in(folder, (".yaml", ".yml"))


def _read(path: Path, options: ReadOptions) -> str:
    if (size := path.stat().st_size) > MAX_YAML_BYTES:
        raise ShapeError(f"{path.name} has {size:,} bytes, and the limit is {MAX_YAML_BYTES:,}")
    try:
        return read_text(path, options)
    except ShapeError as error:
        raise ShapeError(f"{path.name}: ", error.message) from None


# Every label file of a set asks for the same description. The text is part of what is remembered,
# so an edited file is parsed again.
@lru_cache(maxsize=16)
def _parse_class_list(path: Path, text: str) -> Description:
    names = {str(number): line.strip() for number, line in enumerate(text.splitlines())}
    return Description(path, names)


@lru_cache(maxsize=16)
def _parse_yaml(path: Path, text: str) -> Description | None:
    import yaml

    # This loader makes nothing but text, lists and dicts. So a class called "no" keeps its name,
    # no code is run, and aliases are never expanded.
    with library_errors(f"{path.name} is not valid YAML"):
        document = yaml.load(text, yaml.BaseLoader)
    if not isinstance(document, dict) or not document.keys() & {"names", "kpt_shape"}:
        return None
    names = document.get("names")
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict):
        names = {}
    paths = [document.get(name) for name in ("path", *SPLITS)]
    return Description(
        path,
        names={number: name for number, name in names.items() if isinstance(name, str)},
        has_key_points=isinstance(document.get("kpt_shape"), list),
        folders=frozenset(
            part for text in paths if isinstance(text, str) for part in Path(text).parts
        ),
    )
