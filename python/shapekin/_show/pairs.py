"""Two shapes, side by side or one over the other."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from shapekin._shape import Shape
from shapekin._show.scene import (
    BLUE,
    GREY,
    HIGHLIGHT,
    PALETTE,
    SOFT_INK,
    VERMILION,
    Box,
    Curves,
    Dots,
    Frame,
    Label,
    Mark,
    Scene,
    backdrop,
    letters_in,
)
from shapekin._show.text import counted, figure, shortened
from shapekin._types import Points

if TYPE_CHECKING:
    from shapekin._align import Alignment
    from shapekin._correspond import Correspondence

PANEL, MARGIN, HEADING = 290.0, 24.0, 20.0
FLATTEST_PANEL = 0.4
# Places at which every contour is tested for a partner, and then one that has some. Fewer miss a
# short stretch and round off a long one; more are slow on a shape of many contours.
PROBES, SAMPLES = 50, 600
# Partners further apart than this share of the matched length have a gap between them.
LONGEST_STEP = 0.02
# A number stands this far from what it names, and is about this wide.
NUMBER_OFFSET, NUMBER_SIZE = 10.0, 8.0
AVOIDED_CONTOURS = 20
# Parts past this many are too short to have a number of their own.
MAX_NUMBERED_PARTS = 40


def overlay(alignment: "Alignment", box: Box) -> list[Mark]:
    """`b` upright in grey, `a` laid over it in blue, and the matched stretch of `b` in yellow."""
    a, b, matrix = alignment.a, alignment.b, alignment.transform
    moved = [contour @ matrix[:2, :2].T + matrix[:2, 2] for contour in a.contours]
    frame = Frame.fitting([*b.contours, *moved], b.y_axis, box)
    return [
        backdrop(b, frame),
        Curves(frame.curves(list(_matched_stretches(alignment))), stroke=HIGHLIGHT, width=4.5),
        Curves(frame.curves(moved), a.closed, BLUE, 1.1),
    ]


def _matched_stretches(alignment: "Alignment") -> Iterator[Points]:
    contours, closed = alignment.a.contours, alignment.a.closed
    probes = np.concatenate([_evenly(contour, closed, PROBES) for contour in contours])
    unmatched = np.isnan(alignment.transfer(probes)).reshape(len(contours), -1).all(axis=1)
    for contour in compress(contours, np.ravel(~unmatched)):
        carried = alignment.transfer(_evenly(contour, closed))
        steps = np.hypot(*np.diff(carried, axis=0).T)
        # A long step crosses a gap on `b`, and a NaN is in a gap on `a`.
        breaks = np.flatnonzero(~(steps <= LONGEST_STEP * np.nansum(steps))) + 1
        yield from (run for run in np.split(carried, breaks) if len(run) > 1)


def _evenly(contour: Points, closed: bool = False, count: int = SAMPLES) -> Points:
    path = (np.r_[contour, contour[:1]] if closed else contour) @ [1, 1j]
    along = np.r_[0, np.cumsum(abs(np.diff(path)))]
    even = np.interp(np.linspace(0, along[-1], count), along, path)
    return np.column_stack([even.real, even.imag])


def aligned_pair(alignment: "Alignment") -> Scene:
    """Partners have the same number, and outliers are ringed."""
    outliers = ~alignment.inliers
    summary = (
        f"{counted(len(outliers), 'pair')} of points, {counted(outliers.sum(), 'outlier')} "
        f"(ringed); distance {figure(alignment.distance)}, rotation {round(alignment.rotation)}°, "
        f"scale {figure(alignment.scale)}{', mirrored' * alignment.mirrored}"
    )
    scene = _panels(3, [alignment.a, alignment.b], summary)
    sides = (alignment.a, alignment.points_a), (alignment.b, alignment.points_b)
    for side, (shape, points) in enumerate(sides):
        frame, outline = _open_panel(scene, shape, side)
        places = frame.points(points)
        scene.marks += [Dots(places, BLUE, 2), Dots(places[outliers], VERMILION, 4.5, ring=True)]
        scene.marks += _numbers(places, outline)
    scene.marks += [
        Label(2.5 * PANEL, HEADING / 2, "a over b"),
        *overlay(alignment, _box(scene, 2)),
    ]
    return scene


def part_colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def corresponding_pair(correspondence: "Correspondence") -> Scene:
    """Partners have the same colour and number, and null matches are dashed in grey."""
    parts = correspondence.parts
    pairs = [(part.a, part.b) for part in parts if part.a is not None and part.b is not None]
    nulls = [(part.a, part.b) for part in parts if part.a is None or part.b is None]
    summary = f"{counted(len(pairs), 'pair')} of parts, best first"
    summary += "; mirrored" * correspondence.mirrored + "; dashed grey has no partner" * bool(nulls)
    shapes = correspondence.a, correspondence.b
    scene, colours = _panels(2, shapes, summary), [part_colour(i) for i in range(len(pairs))]
    for side, shape in enumerate(shapes):
        frame, outline = _open_panel(scene, shape, side)
        alone = frame.curves([stretch for null in nulls if (stretch := null[side]) is not None])
        scene.marks += [Curves(alone, stroke=GREY, width=2.2, dashed=True)]
        stretches = frame.curves([pair[side] for pair in pairs])
        for stretch, colour in zip(stretches, colours, strict=True):
            scene.marks += [Curves([stretch], stroke=colour, width=3.2)]
        middles = [_evenly(stretch, count=3)[1] for stretch in stretches[:MAX_NUMBERED_PARTS]]
        scene.marks += _numbers(np.reshape(middles, (-1, 2)), outline)
    return scene


def _panels(count: int, shapes: Sequence[Shape], summary: str) -> Scene:
    """A row of empty panels, which are lower than square if the shapes are."""
    extents = np.array([np.ptp(np.concatenate(shape.contours), axis=0) for shape in shapes])
    aspect = max(float((extents[:, 1] / extents.max(axis=1)).max()), FLATTEST_PANEL)
    height = aspect * (PANEL - 2 * MARGIN) + 2 * (MARGIN + HEADING)
    caption = Label(count * PANEL / 2, height - 0.6 * HEADING, summary, colour=SOFT_INK)
    return Scene(count * PANEL, height, summary, [caption])


def _box(scene: Scene, panel: int) -> Box:
    top = HEADING + MARGIN
    return Box(panel * PANEL + MARGIN, top, PANEL - 2 * MARGIN, scene.height - 2 * top)


def _open_panel(scene: Scene, shape: Shape, side: int) -> tuple[Frame, Points]:
    """Draw a shape and its name. Returns its frame, and points along it for labels to avoid."""
    frame = Frame.fitting(shape.contours, shape.y_axis, _box(scene, side))
    name = shortened("ab"[side] + (f": {shape.key}" if shape.key else ""), letters_in(PANEL))
    drawn = backdrop(shape, frame)
    scene.marks += [Label((side + 0.5) * PANEL, HEADING / 2, name), drawn]
    return frame, np.concatenate(
        [_evenly(curve, shape.closed) for curve in drawn.contours[:AVOIDED_CONTOURS]]
    )


def _numbers(places: Points, outline: Points) -> list[Mark]:
    """Count from 1, each number on the side of its place where there is most room."""
    around = NUMBER_OFFSET * np.exp(2j * np.pi * np.arange(16) / 16)
    taken = outline @ [1, 1j]
    centre, labels = taken.mean(), list[Mark]()
    for number, place in enumerate(places @ [1, 1j], 1):
        options = place + around
        room = abs(options[:, None] - taken).min(axis=1)
        best = options[np.argmax(room + 0.05 * abs(options - centre))]  # outside, if it is even
        labels.append(Label(best.real, best.imag, str(number), size=NUMBER_SIZE))
        taken = np.r_[taken, best + around[::2] * NUMBER_SIZE / (2 * NUMBER_OFFSET), best]
    return labels
