"""The path element of a shape that was written, and the shape that such an element holds.

The path data is in the shape's own coordinates, to every digit, and a transform lays it on the
page. It is read back without usvg, which has single precision. A checksum tells whether the path
has since been moved or edited; if so, it is read like any other.
"""

import json
import zlib
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from shapekin._base.types import Points
from shapekin._io.support.drawing.written import Record
from shapekin._io.support.items import ShapeItem
from shapekin._shape.shape import Shape

RECORD = "data-shapekin"
# What was subtracted from the points, as JSON.
OFFSET = "data-shapekin-offset"
CHECKSUM = "data-shapekin-checksum"
SIGNED = ("d", "transform", RECORD, OFFSET)


def path_element(shape: Shape, scales: tuple[float, float], corner: Points) -> Element:
    """A shape's path, on a page whose top left corner is at `corner` once the shape is scaled."""
    offset = _exact_offset(np.concatenate(shape.contours))
    ending = "Z" if shape.closed else ""
    data = "".join(
        "M" + " ".join(map(repr, (contour - offset).ravel().tolist())) + ending
        for contour in shape.contours
    )
    x, y = (offset * scales - corner).tolist()
    path = Element("path", d=data, transform=f"matrix({scales[0]} 0 0 {scales[1]} {x} {y})")
    path.set(RECORD, Record.of(shape).text())
    path.set(OFFSET, json.dumps(offset.tolist()))
    path.set(CHECKSUM, _checksum(path))
    # A browser shows the title under the pointer. XML cannot hold control characters.
    title = "".join(letter if letter.isprintable() else " " for letter in shape.key or "")
    SubElement(path, "title").text = title
    return path


def take_written_shapes(root: Element) -> list[ShapeItem]:
    """Remove the paths that are still as they were written, and return their shapes."""
    items, others = [], []
    for element in root:
        if item := _written_shape(element):
            items.append(item)
        else:
            others.append(element)
    root[:] = others
    return items


def _written_shape(path: Element) -> ShapeItem | None:
    if CHECKSUM not in path.attrib or path.get(CHECKSUM) != _checksum(path):
        return None
    record = Record.parse(path.get(RECORD, ""))
    data = path.get("d", "")
    try:
        offset = np.array(json.loads(path.get(OFFSET, "")), float).reshape(2)
        numbers = [np.array(text.rstrip("Z").split(), float) for text in data.split("M")[1:]]
        contours = [values.reshape(-1, 2) + offset for values in numbers]
    except (TypeError, ValueError):
        return None
    return record.item(contours, data.endswith("Z")) if record else None


def _exact_offset(points: Points) -> Points:
    """What to subtract so that a shape far from the origin survives a browser's single precision.

    The difference of two numbers within a factor of two of each other is exact.
    """
    low, high = points.min(axis=0), points.max(axis=0)
    is_far = ((low > 0) & (high <= 2 * low)) | ((high < 0) & (low >= 2 * high))
    return np.where(is_far, low, 0.0)


def _checksum(path: Element) -> str:
    return f"{zlib.crc32(' '.join(path.get(name, '') for name in SIGNED).encode()):08x}"
