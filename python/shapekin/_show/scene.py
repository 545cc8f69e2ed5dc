"""A drawing on a page, in points, with y down."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from shapekin._shape import Shape
from shapekin._types import Floats, Points, YAxis

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. Their yellow
# is too faint for a line.
BLUE, VERMILION = "#0072b2", "#d55e00"
PALETTE = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
HIGHLIGHT = "#ffd166"  # light enough for a blue line to show on it
INK, SOFT_INK, GREY, PALE = "#222222", "#5c5c5c", "#8a8a8a", "#e4e4e4"

# Vertices closer than this on the page are drawn as one. Larger shows as facets when zoomed in;
# smaller makes reports of many shapes too large to send.
GRAIN = 0.5
FONT_SIZE = 9.0
# A generous mean width of a letter, as a share of the font size.
LETTER_WIDTH = 0.62


class Curves(NamedTuple):
    """Contours that are filled together, so that one inside another is a hole."""

    contours: Sequence[Points]
    closed: bool = False
    stroke: str | None = INK
    width: float = 1.0
    fill: str | None = None
    dashed: bool = False


class Dots(NamedTuple):
    centres: Points
    colour: str
    radius: float
    ring: bool = False


class Label(NamedTuple):
    """One line of text, centred on y."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = INK
    size: float = FONT_SIZE


Mark: TypeAlias = Curves | Dots | Label


@dataclass
class Scene:
    width: float
    height: float
    description: str
    marks: list[Mark] = field(default_factory=list)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Frame(NamedTuple):
    """Takes a shape's coordinates to the page, upright and with equal aspect."""

    centre: Floats
    scale: Floats
    place: Floats

    @classmethod
    def fitting(cls, contours: Sequence[Points], y_axis: YAxis | None, box: Box) -> Self:
        points = np.concatenate(contours)
        low, high = points.min(axis=0), points.max(axis=0)
        scale = 1 / ((high - low) / (box.width, box.height)).max()
        place = np.array([box.x + box.width / 2, box.y + box.height / 2])
        return cls((low + high) / 2, scale * np.array([1, 1 if y_axis == "down" else -1]), place)

    def points(self, points: Points) -> Points:
        return (points - self.centre) * self.scale + self.place

    def curves(self, contours: Sequence[Points]) -> list[Points]:
        return [_thinned(self.points(contour)) for contour in contours]


def _thinned(points: Points) -> Points:
    keep = np.ones(len(points), bool)
    keep[1:-1] = np.diff(np.floor(points[:-1] / GRAIN), axis=0).any(axis=1)
    return points[keep]


def backdrop(shape: Shape, frame: Frame) -> Curves:
    """A shape in grey, for marks to be drawn on."""
    fill, width = (PALE, 0.6) if shape.closed else (None, 1.2)
    return Curves(frame.curves(shape.contours), shape.closed, GREY, width, fill)


def silhouette(shape: Shape, box: Box, colour: str = INK) -> Curves:
    contours = shape.contours
    curves = Frame.fitting(contours, shape.y_axis, box).curves(contours)
    fill, width = (colour, 0.3) if shape.closed else (None, 1.3)
    return Curves(curves, shape.closed, colour, width, fill)


def letters_in(width: float, size: float = FONT_SIZE) -> int:
    return int(width / (size * LETTER_WIDTH))
