"""DXF drawings: the parts that a CAD program displays."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from ezdxf.document import Drawing

from shapekin._base.types import Points
from shapekin._io.formats.dxf import records
from shapekin._io.formats.dxf.display import OUTLINE_KINDS, Display, Displayed, Placement
from shapekin._io.formats.dxf.document import expansion, load
from shapekin._io.formats.dxf.geometry import CURVES, HATCHES, plane_axes
from shapekin._io.formats.dxf.units import unit_of
from shapekin._io.support.curves import ends_meet
from shapekin._io.support.drawing.contents import Contents
from shapekin._io.support.drawing.parts import assemble
from shapekin._io.support.drawing.strokes import Origin, Stroke
from shapekin._io.support.items import Items, ShapeItem
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.regions import filled, region_rings


def read(path: Path, options: ReadOptions) -> Items:
    return _read(path, options, one=False)


def read_one(path: Path, options: ReadOptions) -> Items:
    """As `read`, but a drawing with open strokes besides bend lines is one open shape."""
    return _read(path, options, one=True)


def _read(path: Path, options: ReadOptions, one: bool) -> Items:
    drawing = load(path)
    display = Display(drawing, options)
    entities = _entities(drawing, display)
    expansion(entities, {})
    written, displayed = records.written_shapes(drawing, display.walk(entities, Placement()))
    yield from written

    contents = _contents(displayed, options)
    contents.left_out.update(display.left_out)
    is_line_drawing = one and contents.open_strokes > 0
    unit = unit_of(drawing)
    for item in contents.as_line_drawing() if is_line_drawing else contents.as_separate_shapes():
        if isinstance(item, ShapeItem):
            item.y_axis = "up"
            item.units = unit.name
            if unit.factor != 1 and options.units is None:
                item.contours = [unit.factor * points for points in item.contours]
        yield item
    yield from display.broken


def _entities(drawing: Drawing, display: Display) -> list[Any]:
    """The entities of the model space or, if that is empty, of the first layout that draws any."""
    model = list(drawing.modelspace())
    for layout in drawing.layouts:
        if not layout.is_modelspace:
            drawn = [one for one in layout if one.dxftype() in OUTLINE_KINDS | {"INSERT"}]
            if model:
                display.left_out[f"entities in the paper layout {layout.name!r}"] += len(drawn)
            elif drawn:
                model = list(layout)
    return model


def _contents(displayed: Sequence[Displayed], options: ReadOptions) -> Contents:
    everything = [curve.points for one in displayed for curve in one.curves]
    if not everything:
        return Contents()
    axes = plane_axes(np.concatenate(everything))
    strokes: list[Stroke] = []
    hatches: list[list[Stroke]] = []
    solids: list[Stroke] = []
    for order, (entity, curves, metadata) in enumerate(displayed):
        origin = Origin(order, None, metadata)
        drawn = []
        for curve in curves:
            points = curve.points @ axes
            drawn.append(Stroke(points, curve.closed or ends_meet(points), origin))
        if entity.dxftype() in CURVES:
            strokes += drawn
        elif entity.dxftype() in HATCHES:
            hatches.append(drawn)
        else:
            solids += drawn
    contents = assemble(strokes, options)
    if not hatches and not solids:
        return contents

    outlines = [found.contours for found in contents.shapes if found.closed]
    parts = _beside(hatches, outlines)
    fills = [stroke for hatch in parts for stroke in hatch]
    # Beside outlines, solids are the heads of arrows. Alone, they tile the shape.
    uses_solids = not outlines and not parts
    if uses_solids:
        rings = region_rings([solid.points] for solid in solids)
        fills = [Stroke(ring, True, solids[0].origin) for ring in rings]
    if fills:
        contents = assemble(strokes + fills, options)
    contents.left_out["hatches on a part that has an outline"] += len(hatches) - len(parts)
    contents.left_out["solid fills beside outlines"] += 0 if uses_solids else len(solids)
    return contents


def _beside(
    hatches: Sequence[list[Stroke]], parts: Sequence[Sequence[Points]]
) -> list[list[Stroke]]:
    """The hatches that shade none of the parts, and so are parts themselves."""
    regions = [filled([stroke.points for stroke in hatch]) for hatch in hatches]
    probes = shapely.STRtree(shapely.point_on_surface(np.array(regions, object)))
    outlines = np.array([filled(rings[:1]) for rings in parts], object)
    shading = set(probes.query(outlines, predicate="intersects")[1].tolist())
    return [hatch for index, hatch in enumerate(hatches) if index not in shading]
