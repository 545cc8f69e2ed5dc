"""A picture of one shape laid over another."""

from collections.abc import Callable, Iterator
from itertools import compress

import numpy as np

from shapekin._base.polylines import evenly_spaced, transformed
from shapekin._base.types import Floats, Points
from shapekin._render.scene import BLUE, HIGHLIGHT, Box, Curves, Mark, Viewport, backdrop
from shapekin._shape.shape import Shape

# Every contour is tested for a partner at this many places. Fewer miss a short matched stretch;
# more are slow on a shape of many contours.
PROBES_PER_CONTOUR = 50
# A contour that has partners is then followed at this many places. Fewer round off its corners.
SAMPLES_PER_CONTOUR = 600
# Partners that lie further apart than this share of the matched length have a gap between them.
MAX_STEP_SHARE = 0.02


def overlay(
    a: Shape, b: Shape, transform: Floats, transfer: Callable[[Points], Points], box: Box
) -> list[Mark]:
    """`b` upright in grey, `a` laid over it in blue, and the matched stretch of `b` in yellow."""
    moved = [transformed(contour, transform) for contour in a.contours]
    viewport = Viewport.fitting([*b.contours, *moved], b.y_axis, box)
    matched = viewport.curves(list(_matched_stretches(a, transfer)))
    return [
        backdrop(b, viewport),
        Curves(matched, stroke=HIGHLIGHT, width=4.5),
        Curves(viewport.curves(moved), a.closed, BLUE, 1.1),
    ]


def _matched_stretches(a: Shape, transfer: Callable[[Points], Points]) -> Iterator[Points]:
    """The unbroken stretches of the other shape that are partners of places on `a`."""
    contours, closed = a.contours, a.closed
    probes = [evenly_spaced(contour, closed, PROBES_PER_CONTOUR) for contour in contours]
    unmatched = np.isnan(transfer(np.concatenate(probes))).reshape(len(contours), -1).all(axis=1)
    for contour in compress(contours, np.ravel(~unmatched)):
        partners = transfer(evenly_spaced(contour, closed, SAMPLES_PER_CONTOUR))
        steps = np.hypot(*np.diff(partners, axis=0).T)
        # A long step crosses a gap on the other shape, and a NaN is in a gap on `a`.
        breaks = np.flatnonzero(~(steps <= MAX_STEP_SHARE * np.nansum(steps))) + 1
        yield from (run for run in np.split(partners, breaks) if len(run) > 1)
