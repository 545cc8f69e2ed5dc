"""`read`: the shapes of a file, a folder or a picture in memory."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from shapekin._base.errors import check_choice
from shapekin._base.types import OnError, YAxis
from shapekin._io.arrays import ArrayShapes
from shapekin._io.files import absolute
from shapekin._io.sequence import ShapeSequence
from shapekin._io.support.options import ReadOptions


def read(
    path: str | os.PathLike[str] | ArrayLike,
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
    threshold: float | None = None,
    largest: bool = False,
    fill_holes: bool = False,
    one_shape: bool = False,
    encoding: str = "utf-8-sig",
    id_column: str | Sequence[str] | None = None,
    size: tuple[float, float] | None = None,
    geographic: bool | None = None,
    layers: str | Collection[str] | None = None,
    max_gap: float | None = None,
    sheet: bool | None = None,
) -> ShapeSequence:
    """Read every shape in a file, a folder or a picture in memory.

    A shape's key is `prefix`, then the file's path within the folder, and then, if the file holds
    several shapes, "#" and the shape's id or number. Each format uses the options that concern it.

    Parameters
    ----------
    path : str, path or array_like
        A file, or a folder to read at any depth. An array is a picture, a mask, a label image or a
        stack of those. Its shapes have keys only if `prefix` gives it a name.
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
    threshold : float, optional
        The grey value that divides a picture into light and dark, in the picture's own values. By
        default the background is modelled, and a level is chosen for each picture.
    largest : bool, default False
        Whether to keep only the largest object of each picture.
    fill_holes : bool, default False
        Whether to fill all the holes of a picture's objects.
    one_shape : bool, default False
        Whether to make one shape of all that a file holds, in any format.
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
    >>> labels = np.zeros((40, 60), int)
    >>> labels[5:20, 5:25], labels[20:35, 15:55] = 3, 7
    >>> [shape.metadata["label"] for shape in sk.read(labels, labels=True)]
    [3, 7]
    """
    check_choice("on_error", on_error, "raise", "skip")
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
        threshold=threshold,
        largest=largest,
        fill_holes=fill_holes,
        one_shape=one_shape,
    )
    if not isinstance(path, str | os.PathLike):
        return ArrayShapes(path, options, on_error, prefix)
    place = Path(path).expanduser()
    place.stat()  # A missing path is reported now, and not when the sequence is first used.
    return ShapeSequence(absolute(place), options, on_error, prefix, include)
