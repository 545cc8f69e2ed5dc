"""Shapes from files and folders. Each public module reads one format."""

import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from shapekin._errors import check_choice
from shapekin._types import OnError
from shapekin.readers._files import absolute
from shapekin.readers._reading import Reading
from shapekin.readers._source import Options

__all__ = ["Reading", "read"]


def read(
    path: str | os.PathLike[str],
    *,
    on_error: OnError = "raise",
    closed: bool | None = None,
    prefix: str = "",
    include: Callable[[Path], bool] | None = None,
    **format_options: Any,
) -> Reading:
    """Every shape in a file or folder, as a sequence that is read as it is used.

    A key is `prefix`, the file's path within the folder and, if the file names its items or holds
    several, "#" and the item's id or number. The result's `.skipped` lists what is not a shape and,
    with `on_error="skip"`, what is broken. `closed` settles whether curves are closed where the
    format does not say. `include` is asked about each file's absolute path before it is opened.

    Format options, each used by the formats that it concerns:
        units, y_axis: what the coordinates mean, in place of what the file says.
        labels: True reads pictures as label images, one shape per value; False never does.
        background: "light" or "dark", if a picture's frame does not show its ground.
        min_area: the pixels below which pieces and holes are ignored.
        size: the (width, height) of the pictures that YOLO files describe.
        encoding: of text files; UTF-8 by default.
        id_column: the column, or list of columns, that names a table's shapes.
        geographic: whether a map's or table's coordinates are longitude and latitude.
        layers: the layers to read from a drawing or GeoPackage.
        max_gap: the widest gap across which a drawing's lines are joined, in its units.
    """
    check_choice("on_error", on_error, "raise", "skip")
    known = [option.name for option in fields(Options) if option.name != "closed"]
    for name in format_options.keys() - known:
        raise TypeError(f"read() has no option {name!r}. Formats take: {', '.join(known)}")
    place = Path(path).expanduser()
    place.stat()
    return Reading(absolute(place), Options(closed, **format_options), on_error, prefix, include)
