"""SVG drawings: what a browser paints. Fills are shapes, and strokes are assembled into parts."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import shapely

from shapekin._core.svg import PaintedPath, Painting, paint
from shapekin._io.formats.svg import fills, records
from shapekin._io.formats.svg.clips import Clips, fill_region
from shapekin._io.formats.svg.document import load
from shapekin._io.formats.svg.elements import Drawn, is_unstyled, label_elements
from shapekin._io.formats.svg.fills import WHITE, Colour, Fill
from shapekin._io.formats.svg.page import take_unit
from shapekin._io.support.curves import FLATNESS, ends_meet, is_straight
from shapekin._io.support.drawing.contents import Contents, Found
from shapekin._io.support.drawing.limits import too_many_points
from shapekin._io.support.drawing.parts import assemble
from shapekin._io.support.drawing.strokes import Origin, Stroke
from shapekin._io.support.items import Items, OtherItem, ShapeItem
from shapekin._io.support.options import ReadOptions
from shapekin._shape.shape import MAX_VERTICES

# Strokes of at least this share of the page are the figure itself, as in an icon, and not lines to
# cut along. Lower takes a boldly drawn part for an icon; higher misses icons with thin lines.
ICON_STROKE_SHARE = 0.03


@dataclass
class Marks:
    """All that is painted on the page."""

    fills: list[Fill] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    widest_stroke: float = 0
    left_out: Counter[str] = field(default_factory=Counter)


def read(path: Path, options: ReadOptions) -> Items:
    return _read(path, options, one=False)


def read_one(path: Path, options: ReadOptions) -> Items:
    """As `read`, but a drawing with open strokes is one open shape."""
    return _read(path, options, one=True)


def _read(path: Path, options: ReadOptions, one: bool) -> Items:
    root = load(path)
    if options.layers is None:
        yield from records.take_written_shapes(root)
    unit = take_unit(root)
    unstyled = is_unstyled(root)
    markers = _remove_markers(root)
    elements = label_elements(root, options)
    try:
        painting = paint(ElementTree.tostring(root, "unicode"), FLATNESS, MAX_VERTICES)
    except OverflowError:
        raise too_many_points() from None

    marks = _marks(painting, elements, options)
    marks.left_out["kinds of marker, such as arrowheads"] += markers
    if unstyled:
        regions = fills.with_inner_holes(marks.fills)
    else:
        background = _take_background(marks, painting, has_true_size=unit.name is not None)
        regions = fills.with_background_holes(marks.fills, background, marks.left_out)
    if options.max_gap is not None:
        options = replace(options, max_gap=options.max_gap / unit.factor)
    contents = assemble(marks.strokes, options)
    contents.left_out.update(marks.left_out)
    for found in fills.united(regions):
        contents.shapes.append(found)
        contents.strokes += [Stroke(ring, True, found.origin) for ring in found.contours]

    is_icon = unit.name is None and marks.widest_stroke >= ICON_STROKE_SHARE * max(painting.size)
    for item in _items(contents, one, is_icon):
        if isinstance(item, ShapeItem):
            item.y_axis = "down"
            item.units = unit.name
            item.contours = [unit.factor * points for points in item.contours]
        yield item


def _items(contents: Contents, one: bool, is_icon: bool) -> list[ShapeItem | OtherItem]:
    has_open_strokes = contents.open_strokes + contents.bend_lines > 0
    if (one and has_open_strokes) or (
        is_icon and (has_open_strokes or contents.has_crossing_loops)
    ):
        return contents.as_line_drawing()
    if is_icon and contents.shapes:
        rings = [ring for found in contents.shapes for ring in found.contours]
        contents.shapes = [Found(rings, True, contents.shapes[0].origin)]
    return contents.as_separate_shapes()


def _remove_markers(root: Element) -> int:
    """Empty the markers, which decorate a line and are no part of its shape, and count them."""
    markers = list(root.iter("marker"))
    for marker in markers:
        marker.clear()
    return len(markers)


def _marks(painting: Painting, elements: dict[str, Drawn], options: ReadOptions) -> Marks:
    marks = Marks()
    clips = Clips(painting.clips)
    painted = set()
    for path in painting.paths:
        element = elements.get(path.id)
        # The page's own background colour is painted by no element.
        if element is None or element.excuse:
            continue
        if _add_path(marks, path, element.origin, clips, options):
            painted.add(path.id)
    for label, element in elements.items():
        if label not in painted:
            marks.left_out[element.excuse or element.why_not_painted()] += 1
    malformed = len(set(painting.malformed) & elements.keys())
    marks.left_out["malformed path data, which is drawn only up to its error"] += malformed
    return marks


def _add_path(
    marks: Marks, path: PaintedPath, origin: Origin, clips: Clips, options: ReadOptions
) -> bool:
    """Add what a path paints, and say whether that is anything."""
    count = len(marks.fills) + len(marks.strokes)
    drawn = [
        Stroke(subpath.points, subpath.closed or ends_meet(subpath.points), origin)
        for subpath in path.subpaths
    ]
    is_stroked = path.stroke_width > 0
    strokes = drawn if is_stroked else []
    if path.fill:
        rings = [stroke.points for stroke in drawn]
        region = clips.region(fill_region(path), path.clip)
        fill = Fill(region, rings, path.fill.colour, path.fill.opacity, is_stroked, origin)
        is_open = not all(stroke.closed for stroke in drawn)
        if is_open and (options.closed is False or (is_stroked and fill.has_colour(WHITE))):
            strokes = drawn
        elif not region.is_empty:
            marks.fills.append(fill)
            strokes = [stroke for stroke in strokes if is_straight(stroke.points)]
    if strokes:
        marks.strokes += [piece for stroke in strokes for piece in clips.strokes(stroke, path.clip)]
        marks.widest_stroke = max(marks.widest_stroke, path.stroke_width)
    return len(marks.fills) + len(marks.strokes) > count


def _take_background(marks: Marks, painting: Painting, has_true_size: bool) -> Colour:
    """Remove a rectangle that is the page's background, and return the background's colour."""
    if len(marks.fills) + len(marks.strokes) < 2 or not marks.fills:
        return WHITE
    first, *others = marks.fills
    if not fills.covers_page(first, shapely.box(0, 0, *painting.size)):
        return WHITE
    # A page is often cropped to a plate. Only white holes are painted on a plate.
    has_figure = bool(marks.strokes) or any(
        not (fill.has_colour(WHITE) or fill.has_colour(first.colour)) for fill in others
    )
    if not (first.has_colour(WHITE) or (has_figure and not has_true_size)):
        return WHITE
    marks.fills = others
    marks.left_out["rectangles that are the page's background"] += 1
    return first.colour or WHITE
