"""The regions that paths fill, and what clipping paths and masks leave of them."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from shapekin._core.svg import Clip, PaintedPath
from shapekin._io.support.drawing.strokes import Stroke
from shapekin._io.support.regions import filled

# Paint covers what is under it from this opacity on, and a mask shows it from this lightness on.
# It is the level at which a picture of the drawing would be traced.
HALF = 0.5
# What sticks out of a clip by less than this share of the clip's size is not cut. With less,
# rounding cuts a line that runs along the clip's edge; with more, a true cut is missed.
CLIP_MARGIN = 1e-5


def fill_region(path: PaintedPath) -> BaseGeometry:
    """What a path's fill covers before it is clipped."""
    rings = [subpath.points for subpath in path.subpaths]
    return filled(rings, "evenodd" if path.fill and path.fill.is_even_odd else "nonzero")


class Clips:
    """The region that each clip of a document lets through."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self._regions: list[BaseGeometry] = []
        self._widened: list[BaseGeometry] = []
        for clip in clips:
            region = self.region(self._shown_by(clip), clip.within)
            widened = region.buffer(CLIP_MARGIN * region.length, join_style="mitre")
            shapely.prepare(widened)
            self._regions.append(region)
            self._widened.append(widened)

    def region(self, region: BaseGeometry, clip: int | None) -> BaseGeometry:
        """What a clip leaves of a region."""
        if clip is None or self._widened[clip].covers(region):
            return region
        pieces = shapely.get_parts(region.intersection(self._regions[clip]))
        return shapely.MultiPolygon(pieces[shapely.area(pieces) > 0].tolist())

    def strokes(self, stroke: Stroke, clip: int | None) -> list[Stroke]:
        """What a clip leaves of a stroke."""
        if clip is None or self._widened[clip].covers(line := shapely.LineString(stroke.path)):
            return [stroke]
        pieces = shapely.get_parts(line.intersection(self._widened[clip]))
        return [
            Stroke(shapely.get_coordinates(piece), False, stroke.origin)
            for piece in pieces[shapely.length(pieces) > 0]
        ]

    def _shown_by(self, clip: Clip) -> BaseGeometry:
        shown: list[BaseGeometry] = []
        for path in clip.paths:
            if path.fill is None or path.fill.opacity < HALF:
                continue
            region = self.region(fill_region(path), path.clip)
            is_dark = path.fill.colour is not None and np.mean(path.fill.colour) < HALF * 255
            if clip.uses_luminance and is_dark:
                shown = [shapely.union_all(shown).difference(region)]
            else:
                shown.append(region)
        return shapely.union_all(shown)
