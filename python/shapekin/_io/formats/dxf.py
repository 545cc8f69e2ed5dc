"""DXF drawings: the model space, seen from above."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.entities.insert import Insert
from ezdxf.filemanagement import readfile
from ezdxf.math import Matrix44
from ezdxf.path import make_path

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Message, Option
from shapekin._base.types import Metadata, Points
from shapekin._io.support.curves import FLATNESS, as_points, ends_meet, extent
from shapekin._io.support.drawing import Stroke, assemble, check_expansion
from shapekin._io.support.items import Items, OtherItem, ReadOptions, ShapeItem

CURVES = {"ARC", "CIRCLE", "ELLIPSE", "LINE", "LWPOLYLINE", "POLYLINE", "SPLINE"}
FILLS = {"HATCH", "MPOLYGON", "SOLID"}

# The values of $INSUNITS.
UNITS = {1: "in", 2: "ft", 3: "mi", 4: "mm", 5: "cm", 6: "m", 7: "km", 9: "mil", 10: "yd"}
UNITS |= {12: "nm", 13: "um", 14: "dm", 21: "ft", 22: "in"}

# What draughtsmen draw besides the part, by the names that they give it.
ANNOTATION_LAYER = re.compile(
    r"(?i)defpoints|border|title[ _-]?block|dim(ension)?s?|cent(er|re)_?lines?"
)
ANNOTATION_LINETYPE = re.compile(r"(?i)center|phantom|dashdot|hidden")

# Within a block, this layer stands for the layer of the block's reference.
INHERITED_LAYER = "0"

Placed = tuple[DXFGraphic, Matrix44 | None, str, str | None]  # with its transform, layer and block

HOW_TO_READ_A_LAYER = Message(" (name it in ", Option("layers"), " to read them)")


def read(path: Path, options: ReadOptions) -> Items:
    try:
        drawing = readfile(path, errors="ignore")
    except OSError as error:
        if error.errno:
            raise
        raise ShapeError("it is not a DXF drawing. Export it again as DXF") from None
    space = drawing.modelspace()
    _measure(space, {}, 0)

    passed_over: Counter[str] = Counter()
    curves: list[Placed] = []
    fills: list[Placed] = []
    for placed in _expand(space, None, INHERITED_LAYER, None):
        entity, _, layer, _ = placed
        if reason := _why_left_out(drawing, entity, layer, options):
            passed_over[reason] += 1
        else:
            (fills if entity.dxftype() in FILLS else curves).append(placed)
    if curves and fills:
        passed_over["fills, taken to repeat an outline"] = len(fills)

    strokes = [
        Stroke(points, ends_meet(points), None, _metadata(layer, block), order)
        for order, (entity, transform, layer, block) in enumerate(curves or fills)
        for points in _flatten(entity, transform)
    ]
    units = UNITS.get(drawing.header.get("$INSUNITS", 0)) if drawing.dxfversion > "AC1009" else None
    items = sorted(
        assemble(strokes, options), key=lambda pair: (type(pair[1]) is not ShapeItem, pair[0])
    )
    for _, item in items:
        if isinstance(item, ShapeItem):
            item.y_axis, item.units = "up", units
        yield item
    for reason, count in passed_over.items():
        yield OtherItem(None, Message(reason, f": {count}"))


def _metadata(layer: str, block: str | None) -> Metadata:
    return {"layer": layer} | ({"block": block} if block else {})


def _measure(
    entities: Iterable[Any], known: dict[str, tuple[int, int]], level: int
) -> tuple[int, int]:
    """The depth and the number of entities after expanding blocks, found without doing so."""
    check_expansion(level, 0)
    depth = count = 0
    for entity in entities:
        if isinstance(entity, Insert):
            name = entity.dxf.name.lower()
            if name not in known:
                known[name] = _measure(entity.block() or [], known, level + 1)
            depth = max(depth, known[name][0] + 1)
            count += (known[name][1] + 1) * entity.mcount
        else:
            count += 1 + (len(entity) // 20 if entity.dxftype().endswith("POLYLINE") else 0)
    check_expansion(depth, count)
    return depth, count


def _expand(
    entities: Iterable[DXFGraphic], transform: Matrix44 | None, outer_layer: str, block: str | None
) -> Iterator[Placed]:
    for entity in entities:
        layer = entity.dxf.layer if entity.dxf.is_supported("layer") else INHERITED_LAYER
        layer = outer_layer if layer == INHERITED_LAYER else layer
        if isinstance(entity, Insert) and (content := entity.block()) and len(content):
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                inner = copy.matrix44() if transform is None else copy.matrix44() @ transform
                yield from _expand(content, inner, layer, block or entity.dxf.name)
        else:
            yield entity, transform, layer, block


def _why_left_out(drawing: Drawing, entity: Any, layer: str, options: ReadOptions) -> str | None:
    kind = entity.dxftype()
    if kind == "INSERT":
        return f"references to {entity.dxf.name!r}, which is empty or in another file"
    is_mesh = kind == "POLYLINE" and not (entity.is_2d_polyline or entity.is_3d_polyline)
    if kind not in CURVES | FILLS or is_mesh:
        return f"{kind} entities, which are not outlines"
    if options.layers is not None:
        return None if options.wants_layer(layer) else f"entities on layer {layer!r}, not asked for"
    style = drawing.layers.get(layer) if layer in drawing.layers else None
    if entity.dxf.invisible or (style and (style.is_off() or style.is_frozen())):
        return Message(f"hidden entities on layer {layer!r}", HOW_TO_READ_A_LAYER)
    linetype = entity.dxf.linetype
    if style and linetype.upper() == "BYLAYER":
        linetype = style.dxf.linetype
    if ANNOTATION_LAYER.fullmatch(layer) or ANNOTATION_LINETYPE.match(linetype):
        return Message(f"annotation lines on layer {layer!r}", HOW_TO_READ_A_LAYER)
    return None


def _flatten(entity: Any, transform: Matrix44 | None) -> Iterator[Points]:
    if entity.dxftype() == "LINE":
        curves = [[entity.dxf.start, entity.dxf.end]]
    elif entity.dxftype() == "SPLINE":  # make_path only approximates a rational one
        spline = entity.construction_tool()
        curves = [list(spline.flattening(_tolerance(spline.control_points)))]
    else:
        curves = [
            list(part.flattening(_tolerance(part.control_vertices()) if part.has_curves else 1))
            for part in make_path(entity).sub_paths()
        ]
    for vertices in curves:
        if len(vertices) > 1:
            placed = vertices if transform is None else transform.transform_vertices(vertices)
            yield as_points([vertex.xyz for vertex in placed])


def _tolerance(controls: Iterable[Any]) -> float:
    points = np.array([vertex.xyz for vertex in controls])
    return FLATNESS * (extent(as_points(points)) + float(np.ptp(points[:, 2]))) or 1
