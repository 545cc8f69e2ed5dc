"""Filled elements as shapes: what overlaps in one colour is united, and white cuts holes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from shapekin._base.types import Points
from shapekin._io.formats.svg.clips import HALF
from shapekin._io.support.drawing.contents import Found
from shapekin._io.support.drawing.strokes import Origin
from shapekin._io.support.nesting import OVERLAP_SHARE, containers, overlap_groups
from shapekin._io.support.regions import rings_of

Colour: TypeAlias = tuple[int, int, int]

WHITE = (255, 255, 255)
# Colours that differ by no more than this in any channel look the same. Lower takes #fefefe for
# paint; higher takes a pale grey part for a hole.
COLOUR_TOLERANCE = 3
# A background covers at least this share of the page. Lower takes a large plate for one; higher
# misses one whose size was rounded.
BACKGROUND_SHARE = 0.99


@dataclass
class Fill:
    """The filled region of one element."""

    region: BaseGeometry
    rings: list[Points]  # as they were drawn
    colour: Colour | None  # a gradient or a pattern has none
    opacity: float
    is_stroked: bool
    origin: Origin

    def has_colour(self, colour: Colour | None) -> bool:
        if self.colour is None or colour is None:
            return False
        return all(abs(a - b) <= COLOUR_TOLERANCE for a, b in zip(self.colour, colour, strict=True))


def covers_page(fill: Fill, page: BaseGeometry) -> bool:
    """Whether a fill is a plain rectangle over the whole page."""
    is_rectangle = fill.region.area > BACKGROUND_SHARE * fill.region.envelope.area
    covered = fill.region.intersection(page).area if is_rectangle else 0
    return not fill.is_stroked and covered > BACKGROUND_SHARE * page.area


def with_inner_holes(fills: Sequence[Fill]) -> list[Fill]:
    """Where nothing is styled, an element inside another would not show unless it were a hole."""
    regions = np.array([fill.region for fill in fills], object)
    around = containers(regions).tolist()
    holes: dict[int, list[Fill]] = {}
    for index in np.argsort(-shapely.area(regions), kind="stable").tolist():
        if around[index] in holes:
            holes[around[index]].append(fills[index])
        else:
            holes[index] = []
    for index, inner in holes.items():
        _cut(fills[index], inner)
    return [fills[index] for index in sorted(holes)]


def with_background_holes(
    fills: Sequence[Fill], background: Colour, left_out: Counter[str]
) -> list[Fill]:
    """The fills, less those in the background's colour that were painted over them."""
    is_blank = np.array([fill.has_colour(background) for fill in fills], bool)
    if not is_blank.any():
        return list(fills)
    regions = np.array([fill.region for fill in fills], object)
    shapely.prepare(regions)
    blanks = np.flatnonzero(is_blank)
    tree = shapely.STRtree(regions[blanks])
    is_opaque = np.array([fill.opacity >= HALF for fill in fills])
    # A blank inside an earlier opaque one takes nothing more from what lies under both.
    around = containers(regions[blanks])
    outer_blank = np.full(len(fills), -1)
    outer_blank[blanks] = np.where((around >= 0) & is_opaque[blanks[around]], blanks[around], -1)

    is_spent = np.zeros(len(fills), bool)
    kept = []
    for index, fill in enumerate(fills):
        if is_spent[index]:
            if not is_opaque[index]:
                left_out["faint highlights on another element"] += 1
            continue
        above = np.sort(blanks[tree.query(fill.region)])
        above = above[(above > index) & (outer_blank[above] <= index)]
        shared = shapely.area(shapely.intersection(fill.region, regions[above]))
        least = OVERLAP_SHARE * np.minimum(shapely.area(regions[above]), fill.region.area)
        # White on white shows only by its stroke.
        cutters = [
            other
            for other in above[shared > least].tolist()
            if fills[other].is_stroked or not is_blank[index]
        ]
        _cut(fill, [fills[other] for other in cutters if is_opaque[other]])
        if fill.region.is_empty:
            left_out["elements that are painted over"] += 1
        else:
            is_spent[cutters] = True
            kept.append(fill)
    return kept


def united(fills: Sequence[Fill]) -> Iterator[Found]:
    """A shape for each fill, and one for those that overlap with no edge to be seen between."""

    def paint(fill: Fill) -> object:
        return id(fill) if fill.is_stroked or fill.colour is None else (fill.colour, fill.opacity)

    # Another colour between two fills may part them, as the white of an eye does its pupil.
    for _, same_paint in groupby(fills, paint):
        run = list(same_paint)
        for group in overlap_groups(np.array([fill.region for fill in run], object)):
            members = [run[index] for index in group]
            regions = [fill.region for fill in members]
            region = shapely.union_all(regions) if len(regions) > 1 else regions[0]
            if rings := rings_of(region, [ring for fill in members for ring in fill.rings]):
                yield Found(rings, True, members[0].origin)


def _cut(fill: Fill, holes: Sequence[Fill]) -> None:
    if holes:
        fill.region = fill.region.difference(shapely.union_all([hole.region for hole in holes]))
        fill.rings = fill.rings + [ring for hole in holes for ring in hole.rings]
