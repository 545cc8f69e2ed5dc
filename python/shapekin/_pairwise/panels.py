"""A picture of two shapes side by side, with numbered places on each."""

from typing import NamedTuple

import numpy as np

from shapekin._base.polylines import evenly_spaced
from shapekin._base.types import Points
from shapekin._render.scene import SOFT_INK, Box, Label, Mark, Scene, Viewport, backdrop, letters_in
from shapekin._render.text import shortened
from shapekin._shape.shape import Shape

PANEL_WIDTH = 290.0
MARGIN = 24.0
HEADING_HEIGHT = 20.0
# A panel is lower than square if both shapes are, but not below this ratio of height to width.
MIN_ASPECT = 0.4
# A number stands this far from the place that it names, and is about this wide.
NUMBER_OFFSET = 10.0
NUMBER_SIZE = 8.0
# Numbers keep clear of this many of a shape's contours, each taken as this many points. More are
# slow to search; fewer let a number sit on a line.
AVOIDED_CONTOURS = 20
AVOIDED_POINTS = 600


class ShapePanel(NamedTuple):
    """A panel in which a shape has been drawn."""

    viewport: Viewport
    outline: Points  # places on the page that the shape covers

    def numbers(self, places: Points) -> list[Mark]:
        """Labels that count from 1, each on the side of its place where there is most room."""
        offsets = NUMBER_OFFSET * np.exp(2j * np.pi * np.arange(16) / 16)
        taken = self.outline @ [1, 1j]
        centre = taken.mean()
        labels = list[Mark]()
        for number, place in enumerate(places @ [1, 1j], 1):
            options = place + offsets
            room = abs(options[:, None] - taken).min(axis=1)
            # Where the room is equal, the side away from the centre is likely to be outside.
            best = options[np.argmax(room + 0.05 * abs(options - centre))]
            labels.append(Label(best.real, best.imag, str(number), size=NUMBER_SIZE))
            taken = np.r_[taken, best + offsets[::2] * NUMBER_SIZE / (2 * NUMBER_OFFSET), best]
        return labels


class Panels:
    """A row of `count` panels above a caption. The first two are for shapes `a` and `b`."""

    def __init__(self, a: Shape, b: Shape, caption: str, count: int) -> None:
        self._shapes = a, b
        extents = np.array([np.ptp(np.concatenate(shape.contours), axis=0) for shape in (a, b)])
        aspect = max(float((extents[:, 1] / extents.max(axis=1)).max()), MIN_ASPECT)
        width = count * PANEL_WIDTH
        height = aspect * (PANEL_WIDTH - 2 * MARGIN) + 2 * (MARGIN + HEADING_HEIGHT)
        label = Label(width / 2, height - 0.6 * HEADING_HEIGHT, caption, colour=SOFT_INK)
        self.scene = Scene(width, height, caption, [label])

    def add(self, *marks: Mark) -> None:
        self.scene.marks += marks

    def box(self, panel: int) -> Box:
        left, top = panel * PANEL_WIDTH + MARGIN, HEADING_HEIGHT + MARGIN
        return Box(left, top, PANEL_WIDTH - 2 * MARGIN, self.scene.height - 2 * top)

    def heading(self, panel: int, text: str) -> Label:
        fitted = shortened(text, letters_in(PANEL_WIDTH))
        return Label((panel + 0.5) * PANEL_WIDTH, HEADING_HEIGHT / 2, fitted)

    def draw_shape(self, side: int) -> ShapePanel:
        """Draw `a` (side 0) or `b` (side 1) in grey, under its name."""
        shape, letter = self._shapes[side], "ab"[side]
        viewport = Viewport.fitting(shape.contours, shape.y_axis, self.box(side))
        drawn = backdrop(shape, viewport)
        self.add(self.heading(side, f"{letter}: {shape.key}" if shape.key else letter), drawn)
        avoided = drawn.contours[:AVOIDED_CONTOURS]
        outline = [evenly_spaced(curve, shape.closed, AVOIDED_POINTS) for curve in avoided]
        return ShapePanel(viewport, np.concatenate(outline))
