"""Writing shapes as an SVG drawing, with a path for each shape."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._io.formats.svg.document import MAX_BYTES, SVG_NAMESPACE
from shapekin._io.formats.svg.page import PIXELS_PER_UNIT
from shapekin._io.formats.svg.records import path_element
from shapekin._io.support.drawing.written import Record, check_readable, drawing_units
from shapekin._shape.shape import Shape

# The margin and the width of lines, as shares of the drawing's longer side.
MARGIN_SHARE = 0.02
LINE_SHARE = 0.002
# Shapes that overlap show through one another.
FILL_OPACITY = "0.25"
# A drawing that would be wider than this at its true size is a map, and is fitted to the window.
LARGEST_PAGE_PIXELS = 100_000


def write(path: Path, shapes: Sequence[Shape]) -> None:
    """Write each shape where it lies, the right way up and in the unit of the first."""
    # Each shape has a path and a title.
    check_readable(shapes, elements=2 * len(shapes))
    units = drawing_units(shapes, list(PIXELS_PER_UNIT))
    scales = [Record.of(shape).scales("down", units) for shape in shapes]
    corners = [
        extreme(np.concatenate(shape.contours) * scale, axis=0)
        for shape, scale in zip(shapes, scales, strict=True)
        for extreme in (np.min, np.max)
    ] or [np.zeros(2), np.ones(2)]
    spans = np.ptp(corners, axis=0)
    side = float(spans.max())
    width, height = (spans + 2 * MARGIN_SHARE * side).tolist()
    top_left = np.min(corners, axis=0) - MARGIN_SHARE * side

    root = Element("svg", xmlns=SVG_NAMESPACE, viewBox=f"0 0 {width} {height}", stroke="black")
    root.attrib |= {"fill-rule": "evenodd", "fill-opacity": FILL_OPACITY}
    if units and side * PIXELS_PER_UNIT[units] <= LARGEST_PAGE_PIXELS:
        root.attrib |= {"width": f"{width}{units}", "height": f"{height}{units}"}
    for shape, scale in zip(shapes, scales, strict=True):
        element = path_element(shape, scale, top_left)
        element.set("stroke-width", f"{LINE_SHARE * side / scale[0]:.3g}")
        if not shape.closed:
            element.set("fill", "none")
        root.append(element)
    ElementTree.indent(root)
    data = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    if len(data) > MAX_BYTES:
        raise ShapeError(
            f"the shapes make {len(data):,} bytes of SVG, and the limit is {MAX_BYTES:,}. "
            "Write fewer to each file"
        )
    path.write_bytes(data)
