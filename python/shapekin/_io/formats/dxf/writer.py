"""Writing shapes as a DXF drawing, with a polyline for each contour."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ezdxf import zoom
from ezdxf.filemanagement import new

from shapekin._io.formats.dxf import records
from shapekin._io.formats.dxf.units import CODES
from shapekin._io.support.drawing.written import Record, check_readable, drawing_units
from shapekin._shape.shape import Shape

# The oldest version that has light polylines and units, and so the one that most programs open.
VERSION = "R2000"


def write(path: Path, shapes: Sequence[Shape]) -> None:
    """Write each shape where it lies, the right way up and in the unit of the first."""
    # Each shape has its polylines and its record.
    check_readable(shapes, elements=sum(len(shape.contours) + 1 for shape in shapes))
    units = drawing_units(shapes, list(CODES))
    drawing = new(VERSION, units=CODES[units] if units else 0)
    drawing.appids.add(records.APPLICATION)
    space = drawing.modelspace()
    corners = []
    for number, shape in enumerate(shapes, 1):
        record = Record.of(shape)
        polylines = []
        for contour in shape.contours:
            points = contour * record.scales("up", units)
            polyline = space.add_lwpolyline([], close=shape.closed)
            # Adding the points one by one would take a time that is the square of their number.
            # The other three columns are the widths at the two ends, and the bulge.
            polyline.lwpoints.set(np.column_stack([points, np.zeros((len(points), 3))]))
            polylines.append(polyline)
            corners += [points.min(axis=0), points.max(axis=0)]
        records.store(drawing, str(number), record, polylines)
    if corners:
        zoom.window(space, np.min(corners, axis=0).tolist(), np.max(corners, axis=0).tolist())
    drawing.saveas(path)
