"""The shapes of a picture, a mask or a label image that is already in memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base.errors import InputError, ShapeError
from shapekin._base.types import OnError
from shapekin._io.coerce import check_is_not_outlines
from shapekin._io.files import Failure, Outcome, keyed_outcomes
from shapekin._io.sequence import PathTest, ShapeSequence
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.pages import Page
from shapekin._shape.shape import Shape
from shapekin._tracing.pixels import MAX_CHANNELS, picture_array

# What messages call an array that was given no name.
UNNAMED = "the array"


class ArrayShapes(ShapeSequence):
    """The shapes of an array. They are traced at once, so the array may be changed afterwards."""

    def __init__(
        self, image: ArrayLike, options: ReadOptions, on_error: OnError, prefix: str
    ) -> None:
        super().__init__(Path(UNNAMED), options, on_error, prefix, None)
        self._outcomes = _trace(_pages(image), options, prefix or UNNAMED)
        if not prefix:
            # The shapes of two arrays would otherwise replace one another in a database.
            for outcome in self._outcomes:
                if isinstance(outcome, Shape):
                    outcome._key = None

    def only(self, wanted: PathTest) -> ShapeSequence:
        raise InputError("the shapes of an array come from no file. Store them with add_many")

    def parts(self, most: int) -> list[ShapeSequence]:
        return [self]

    def __repr__(self) -> str:
        count = sum(isinstance(outcome, Shape) for outcome in self._outcomes)
        return f"<{count} shapes of an array>"

    def _files(self) -> Iterator[list[Outcome]]:
        yield self._outcomes


def _pages(image: ArrayLike) -> list[Page]:
    """The array's pictures. It is a stack if its third axis is too long to be channels."""
    if isinstance(image, list | tuple) and any(isinstance(item, str | Path) for item in image):
        raise TypeError("read takes one file or folder. Call it once for each of several")
    if isinstance(image, np.ndarray) and image.ndim > 2 and image.shape[2] > MAX_CHANNELS:
        return [Page(picture_array(picture)) for picture in image]
    pixels = picture_array(image)
    check_is_not_outlines(pixels)
    if pixels.ndim == 2 and pixels.shape[1] == 2:
        raise ShapeError(
            f"an array of shape {pixels.shape} is points, and not a picture. Use shapekin.Shape()"
        )
    return [Page(pixels)]


def _trace(pages: list[Page], options: ReadOptions, name: str) -> list[Outcome]:
    from shapekin._io.formats.picture import page_items

    try:
        items = list(page_items(iter(pages), options))
        if options.one_shape:
            from shapekin._io.one_shape import as_one_shape

            items = as_one_shape(items)
    except ShapeError as error:
        return [Failure(name, error.message)]
    return keyed_outcomes(name, items, {}, options)
