"""`read`: the shapes of a file or folder."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal

from shapekin._base.errors import check_choice
from shapekin._base.types import OnError, YAxis
from shapekin._io.files import absolute
from shapekin._io.sequence import ShapeSequence
from shapekin._io.support.options import ReadOptions


def read(
    path: str | os.PathLike[str],
    *,
    on_error: OnError = "raise",
    prefix: str = "",
    include: Callable[[Path], bool] | None = None,
    closed: bool | None = None,
    units: str | None = None,
    y_axis: YAxis | None = None,
    labels: bool | None = None,
    background: Literal["light", "dark"] | None = None,
    min_area: float | None = None,
    encoding: str = "utf-8-sig",
    id_column: str | Sequence[str] | None = None,
    size: tuple[float, float] | None = None,
    geographic: bool | None = None,
    layers: str | Collection[str] | None = None,
    max_gap: float | None = None,
    sheet: bool | None = None,
) -> ShapeSequence:
    """Read every shape in a file or folder.

    A shape's key is `prefix`, then the file's path within the folder, and then, if the file holds
    several shapes, "#" and the shape's id or number. Each format uses the options that concern it.

    Parameters
    ----------
    path : str or path
        A file, or a folder to read at any depth.
    on_error : {"raise", "skip"}, default "raise"
        Whether a broken file or item stops the reading, or is listed in the result's `skipped`.
    prefix : str, optional
        Text to put before every key.
    include : callable, optional
        Is given each file's absolute path before the file is opened, and says whether to read it.
    closed : bool, optional
        Whether curves are closed, where the format does not say.
    units : str, optional
        The unit of the coordinates, such as "mm", in place of what the file says.
    y_axis : {"up", "down"}, optional
        Which way y points, in place of what the format implies.
    labels : bool, optional
        True reads pictures as label images, with one shape for each value. False never does.
    background : {"light", "dark"}, optional
        A picture's background, if it does not lie along the border.
    min_area : float, optional
        Pieces and holes of fewer pixels are ignored. By default, dust and pinholes are.
    encoding : str, default UTF-8
        The encoding of text files.
    id_column : str or list of str, optional
        The columns that name a table's shapes. An empty list makes one shape of all rows.
    size : (float, float), optional
        The width and height of the pictures that YOLO files describe.
    geographic : bool, optional
        Whether a map's or a table's coordinates are longitude and latitude.
    layers : str or list of str, optional
        The layers to read from a drawing or a GeoPackage.
    max_gap : float, optional
        The widest gap across which a drawing's lines are joined, in the drawing's units.
    sheet : bool, optional
        Whether a drawing's outermost outline is the sheet that its parts lie on.

    Returns
    -------
    sequence of Shape
        The files are read as the sequence is used. Its `skipped` lists each item that is not a
        shape, with the reason.

    Raises
    ------
    ShapeError
        While the sequence is used, for a broken file or item.

    Examples
    --------
    >>> np.savetxt("wedge.csv", [[0, 0], [4, 0], [0, 3]], delimiter=",")
    >>> list(sk.read("wedge.csv", closed=True, units="mm"))
    [<Shape 'wedge.csv', closed, 3 points, mm>]
    """
    check_choice("on_error", on_error, "raise", "skip")
    place = Path(path).expanduser()
    place.stat()  # A missing path is reported now, and not when the sequence is first used.
    options = ReadOptions(
        closed=closed,
        units=units,
        y_axis=y_axis,
        labels=labels,
        background=background,
        min_area=min_area,
        encoding=encoding,
        id_column=id_column,
        size=size,
        geographic=geographic,
        layers=layers,
        max_gap=max_gap,
        sheet=sheet,
    )
    return ShapeSequence(absolute(place), options, on_error, prefix, include)
