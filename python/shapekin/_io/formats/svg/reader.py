"""SVG drawings. A filled element is a shape; outlines without fill are assembled as in CAD."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import svgelements as svg

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.formats.svg import tree as svg_tree
from shapekin._io.support.curves import POINTS_PER_TURN, bezier, extent, from_complex, is_straight
from shapekin._io.support.drawing import Stroke, assemble, containers
from shapekin._io.support.items import Items, OtherItem, ReadOptions, ShapeItem

LAYER_NAME = "{http://www.inkscape.org/namespaces/inkscape}label"
LAYER_MARK = "{http://www.inkscape.org/namespaces/inkscape}groupmode"
PHYSICAL_UNITS = ("mm", "cm", "in", "pt")


@dataclass
class Fill:
    rings: list[Points]
    is_white: bool
    is_stroked: bool
    id: str | None
    metadata: Metadata
    order: int


def read(path: Path, options: ReadOptions) -> Items:
    source = svg_tree.load(path)
    try:
        document = svg.SVG.parse(source, reify=False, on_error="raise")
    except ValueError as error:
        raise ShapeError(f"it has malformed path data {error}".strip()) from None
    units = svg.Length(document.values.get("width", "")).units
    units = units if units in PHYSICAL_UNITS else None
    unit = svg.Length(f"1{units or ''}").value(ppi=svg_tree.PIXELS_PER_INCH)

    fills: list[Fill] = []
    strokes: list[Stroke] = []
    items: list[tuple[int, ShapeItem | OtherItem]] = []
    for order, (element, id, layer) in enumerate(_drawn(document, None, None)):
        if reason := _why_left_out(element, layer, options):
            items.append((order, OtherItem(id, reason)))
            continue
        metadata = {"element": element.values["tag"]}
        metadata |= {name: value for name, value in (("id", id), ("layer", layer)) if value}
        curves = [(points / unit, closed) for points, closed in _flatten(element)]
        rings = [points for points, _ in curves if not is_straight(points)]
        is_line = not all(closed for _, closed in curves) and (
            _paints(element.stroke) or isinstance(element, svg.Polyline) or options.closed is False
        )
        if rings and _paints(element.fill) and not is_line:
            is_white = element.fill.hexrgb == "#ffffff"
            fills.append(Fill(rings, is_white, _paints(element.stroke), id, metadata, order))
        else:
            strokes += [Stroke(points, closed, id, metadata, order) for points, closed in curves]

    if len(fills) + len(strokes) > 1 and fills and _is_background(fills[0], document, unit):
        items.append((fills[0].order, OtherItem(fills.pop(0).id, "it is the page's background")))
    items += [*_cut_holes(fills), *assemble(strokes, options)]
    for _, item in sorted(items, key=lambda pair: (type(pair[1]) is not ShapeItem, pair[0])):
        if isinstance(item, ShapeItem):
            item.y_axis, item.units = "down", units
        yield item


def _drawn(
    group: Any, use: str | None, layer: str | None, used: bool = False
) -> Iterator[tuple[Any, str | None, str | None]]:
    """Each visible element, with its id (for a copy, the id of the <use>) and its layer."""
    for element in group:
        if isinstance(element, svg.Use):
            yield from _drawn(element, use or element.id, layer, used=True)
        elif isinstance(element, svg.Group):
            own = element.values.get("attributes", {})
            name = own.get(LAYER_NAME) if own.get(LAYER_MARK) == "layer" else None
            yield from _drawn(element, use, name or layer or element.id, used)
        elif isinstance(element, svg.Shape | svg.Text | svg.Image):
            yield element, use if used else element.id, layer


def _paints(colour: Any) -> bool:
    return colour is not None and colour.value is not None and colour.alpha > 0


def _why_left_out(element: Any, layer: str | None, options: ReadOptions) -> str | None:
    if isinstance(element, svg.Text):
        return "it is text. Convert it to paths to read its outlines"
    if isinstance(element, svg.Image):
        return "it is an embedded picture, or a link to something that is not in the file"
    if not options.wants_layer(layer or ""):
        return "it is not on a layer that was asked for"
    values = element.values
    hidden = values.get("visibility") in ("hidden", "collapse") or values.get("opacity") == "0"
    if hidden or not (_paints(element.fill) or _paints(element.stroke)):
        return "it is invisible"
    return None


def _flatten(element: Any) -> Iterator[tuple[Points, bool]]:
    """Each subpath in the page's coordinates, and whether it is closed."""
    segments = [
        segment for segment in element.segments(transformed=False) if segment.end is not None
    ]
    if not segments:
        return
    size = extent(from_complex([complex(segment.end) for segment in segments]))
    subpaths: list[list[complex]] = []
    closed: list[bool] = []
    for segment in segments:
        if isinstance(segment, svg.Move) or not subpaths or closed[-1]:
            is_move = isinstance(segment, svg.Move) or segment.start is None
            subpaths.append([complex(segment.end if is_move else segment.start)])
            closed.append(False)
        points = subpaths[-1]
        if isinstance(segment, svg.Close):
            closed[-1] = True
        elif isinstance(segment, svg.Arc) and segment.sweep:
            count = math.ceil(abs(segment.sweep) / math.tau * POINTS_PER_TURN)
            points += (segment.npoint(np.linspace(0, 1, count + 1)[1:]) @ [1, 1j]).tolist()
        elif isinstance(segment, svg.QuadraticBezier | svg.CubicBezier):
            points += bezier([complex(control) for control in segment], size)
        elif not isinstance(segment, svg.Move):
            points.append(complex(segment.end))
    # Transformed here, since the library bends arcs wrongly under a skew.
    m = element.transform
    for points, is_closed in zip(subpaths, closed, strict=True):
        if len(points) > 1:
            yield from_complex(points) @ [[m.a, m.b], [m.c, m.d]] + [m.e, m.f], is_closed


def _is_background(fill: Fill, document: Any, unit: float) -> bool:
    ring, page = fill.rings[0] * unit, np.array([document.width, document.height], float)
    if len(fill.rings) > 1 or len(ring) > 5 or fill.order > 0 or fill.is_stroked:
        return False
    on_edge = (ring <= 1e-3 * page) | (ring >= (1 - 1e-3) * page)
    return bool(on_edge.all() and len(ring) > 3 and fill.is_white)


def _cut_holes(fills: list[Fill]) -> Iterator[tuple[int, ShapeItem]]:
    """Each filled element, with the white ones that are painted over it as its holes."""
    around: list[list[int]] = [[] for _ in fills]
    if any(fill.is_white for fill in fills):
        around = containers([max(fill.rings, key=extent) for fill in fills], [True] * len(fills))
    kept: dict[int, Fill] = {}
    for index, fill in enumerate(fills):
        under = around[index][0] if around[index] else index
        if fill.is_white and under in kept:
            fills[under].rings += fill.rings
        else:
            kept[index] = fill
    for fill in kept.values():
        yield fill.order, ShapeItem(fill.rings, True, fill.id, fill.metadata)
