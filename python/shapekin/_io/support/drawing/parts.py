"""The strokes of a drawing as parts with holes, and open curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from shapekin._base.messages import Message, Option
from shapekin._base.types import Points
from shapekin._io.support.curves import extent, is_straight
from shapekin._io.support.drawing.contents import HOW_TO_KEEP_LINES, Contents, Found
from shapekin._io.support.drawing.network import with_outlines
from shapekin._io.support.drawing.sheets import Content, Verdict, judge
from shapekin._io.support.drawing.strokes import (
    Stroke,
    as_lines,
    joined,
    segments_of,
    touched_line,
    without_repeats,
)
from shapekin._io.support.nesting import OVERLAP_SHARE, containers, overlap_groups
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.regions import rings_of

# A gap of up to this share of a curve's size is pointed out as one that might be closed. Lower is
# silent about a sloppy outline; higher remarks on curves that are plainly meant to be open.
NOTABLE_GAP_SHARE = 0.2
# The gap that is suggested is this much wider than the one found, so that it holds once rounded.
GAP_MARGIN = 1.1

INNER_LINES = Message("open lines inside a part, such as marks", HOW_TO_KEEP_LINES)
STRAY_LINES = Message("straight lines that join no outline", HOW_TO_KEEP_LINES)
BEND_LINES = "open lines straight across a part, such as bends"
UNITED_LOOPS = "loops that overlap another, and were united with it"
TAKEN_AS_SHEET = Message(
    "an outline was taken as the sheet that the parts lie on. If it is a part, pass ",
    Option("sheet", False, function="read"),
)
TAKEN_AS_PLATE = Message(
    "a rectangle was taken as a part with holes. If it is a sheet with parts on it, pass ",
    Option("sheet", True, function="read"),
)


@dataclass
class Loop:
    """A closed stroke, or several that overlap, with what lies just inside."""

    stroke: Stroke
    rings: list[Points]
    region: BaseGeometry
    loops: list["Loop"] = field(default_factory=list)
    curves: list[Stroke] = field(default_factory=list)

    @property
    def layer(self) -> str:
        return str(self.stroke.origin.metadata.get("layer", ""))


def assemble(strokes: Sequence[Stroke], options: ReadOptions) -> Contents:
    """Join a drawing's strokes, and sort them into parts, open curves and other lines."""
    contents = Contents()
    drawn = [stroke for stroke in strokes if (stroke.points != stroke.points[0]).any()]
    contents.left_out["lines of no length"] = len(strokes) - len(drawn)
    contents.strokes = joined(without_repeats(drawn), options.max_gap)
    strokes = with_outlines(contents.strokes)
    if options.closed:
        strokes = [stroke._replace(closed=not is_straight(stroke.points)) for stroke in strokes]

    loops, curves = _loops_and_curves(strokes)
    curves = _without_doubles(curves, loops)
    outermost, outside = _nest(loops, curves)
    # Each entry is a list of loops with nothing solid around them, and whether they are sheets.
    pending = [(outermost, options.sheet)]
    while pending:
        siblings, are_sheets = pending.pop()
        for loop in _united(siblings, contents):
            if _is_sheet(loop, are_sheets, contents):
                pending.append((loop.loops, None))
                outside += loop.curves
                continue
            for hole in _add_part(loop, contents):
                pending.append((hole.loops, False))
                outside += hole.curves
    _add_curves(outside, contents)
    return contents


def _loops_and_curves(strokes: Sequence[Stroke]) -> tuple[list[Loop], list[Stroke]]:
    loops, curves = [], []
    for stroke in strokes:
        region = stroke.region()
        if rings := rings_of(region, [stroke.points]):
            loops.append(Loop(stroke, rings, region))
        else:
            curves.append(stroke._replace(points=stroke.path, closed=False))
    return loops, curves


def _without_doubles(curves: list[Stroke], loops: Sequence[Loop]) -> list[Stroke]:
    """The curves that do not merely run along a loop."""
    if not curves or not loops:
        return curves
    segments, owners = segments_of([curve.points for curve in curves])
    probes = np.concatenate([segments, segments.mean(axis=1, keepdims=True)], axis=1)
    outlines = as_lines([loop.stroke.path for loop in loops])
    is_along = (touched_line(probes.reshape(-1, 2), outlines) >= 0).reshape(-1, 3).all(axis=1)
    return [curves[index] for index in np.unique(owners[~is_along])]


def _nest(loops: Sequence[Loop], curves: Sequence[Stroke]) -> tuple[list[Loop], list[Stroke]]:
    """Put everything into the smallest loop around it, and return what no loop holds."""
    regions = np.array([loop.region for loop in loops], object)
    around = containers(regions, as_lines([curve.points for curve in curves])).tolist()
    outermost: list[Loop] = []
    outside: list[Stroke] = []
    for loop, place in zip(loops, around[: len(loops)], strict=True):
        (outermost if place < 0 else loops[place].loops).append(loop)
    for curve, place in zip(curves, around[len(loops) :], strict=True):
        (outside if place < 0 else loops[place].curves).append(curve)
    return outermost, outside


def _united(loops: Sequence[Loop], contents: Contents) -> Iterator[Loop]:
    """The loops, with those that overlap as one."""
    if not loops:
        return
    for group in overlap_groups(np.array([loop.region for loop in loops], object)):
        members = [loops[index] for index in group]
        first = min(members, key=lambda loop: loop.stroke.origin.order)
        if len(members) == 1:
            yield first
            continue
        region = shapely.union_all([loop.region for loop in members])
        if all(loop.region.area > (1 - OVERLAP_SHARE) * region.area for loop in members):
            union = Loop(first.stroke, first.rings, first.region)
        else:
            union = Loop(first.stroke, rings_of(region), region)
            contents.unused_strokes[UNITED_LOOPS] += len(members) - 1
            contents.has_crossing_loops = True
        union.loops = [inner for loop in members for inner in loop.loops]
        union.curves = [curve for loop in members for curve in loop.curves]
        yield union


def _is_sheet(loop: Loop, stated: bool | None, contents: Contents) -> bool:
    if stated is not None:
        return stated and bool(loop.loops)
    inner = [Content(one.region, one.layer, len(one.loops)) for one in loop.loops]
    verdict = judge(loop.region, loop.layer, inner)
    if verdict is not Verdict.PLATE:
        contents.remarks.append(TAKEN_AS_SHEET if verdict is Verdict.SHEET else TAKEN_AS_PLATE)
    return verdict is Verdict.SHEET


def _add_part(outline: Loop, contents: Contents) -> list[Loop]:
    """Add the part that a loop is the outline of, and return its holes."""
    inner, lines = _without_bend_loops(outline)
    holes = list(_united(inner, contents))
    rings = [ring for loop in (outline, *holes) for ring in loop.rings]
    contents.shapes.append(Found(rings, True, outline.stroke.origin))
    if lines:
        edges = as_lines([np.vstack([ring, ring[:1]]) for ring in rings])
        corners = [line[[0, -1]] if is_straight(line) else line for line in lines]
        is_off_edge = touched_line(np.concatenate(corners), edges) < 0
        owners = np.repeat(np.arange(len(lines)), [len(points) for points in corners])
        marks = len(np.unique(owners[is_off_edge]))
        contents.open_strokes += marks
        contents.bend_lines += len(lines) - marks
        contents.unused_strokes[INNER_LINES] += marks
        contents.unused_strokes[BEND_LINES] += len(lines) - marks
    return holes


def _without_bend_loops(outline: Loop) -> tuple[list[Loop], list[Points]]:
    """The loops just inside an outline that are holes, and the other lines there.

    The bend lines of a box run from corner to corner of its outline, and so join up into a loop.
    """
    holes: list[Loop] = []
    lines = [curve.points for curve in outline.curves]
    edge = as_lines([outline.stroke.path])
    pending = outline.loops[::-1]
    while pending:
        loop = pending.pop()
        if loop.stroke.is_joined and (touched_line(loop.stroke.points, edge) >= 0).all():
            lines += [loop.stroke.path, *(curve.points for curve in loop.curves)]
            pending += loop.loops[::-1]
        else:
            holes.append(loop)
    return holes, lines


def _add_curves(curves: Sequence[Stroke], contents: Contents) -> None:
    """Add the open curves that lie in no part."""
    contents.open_strokes += len(curves)
    bent = [curve for curve in curves if not is_straight(curve.points)]
    contents.unused_strokes[STRAY_LINES] += len(curves) - len(bent)
    contents.shapes += [Found([curve.points], False, curve.origin) for curve in bent]
    if bent and (gap := _gap_to_close(curves)):
        contents.remarks.append(
            Message(
                f"an outline may have been left open by a gap of {gap:.3g}. To close it, pass ",
                Option("max_gap", float(f"{GAP_MARGIN * gap:.2g}"), function="read"),
            )
        )


def _gap_to_close(curves: Sequence[Stroke]) -> float:
    """The wider gap at the two ends of the largest curve, or 0 if that is plainly open."""
    extents = [extent(curve.points) for curve in curves]
    largest = int(np.argmax(extents))
    ends = np.concatenate([curve.points[[0, -1]] for curve in curves])
    gap = max(
        float(np.hypot(*(np.delete(ends, end, axis=0) - ends[end]).T).min())
        for end in (2 * largest, 2 * largest + 1)
    )
    return gap if gap < NOTABLE_GAP_SHARE * extents[largest] else 0
