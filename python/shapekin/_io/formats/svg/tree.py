"""An SVG document checked for size, and rid of what svgelements would draw wrongly."""

import gzip
import io
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from svgelements import Length, Viewbox

from shapekin._base.errors import ShapeError
from shapekin._io.support.drawing import check_expansion

XLINK = "{http://www.w3.org/1999/xlink}href"
PIXELS_PER_INCH = 96
NOT_PATH_DATA = re.compile(r"(?i)[^-+.,\d\sacehlmqstvz]")

# Path data of this many characters costs as much as one element.
CHARACTERS_PER_ELEMENT = 200
# What a compressed file may unpack to.
MAX_UNPACKED_BYTES = 1 << 28


def load(path: Path) -> io.BytesIO:
    data = path.read_bytes()
    if path.suffix.lower() == ".svgz":
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
        if len(data) > MAX_UNPACKED_BYTES:
            raise ShapeError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
    try:
        root = ElementTree.fromstring(data.lstrip())  # never loads an external entity
    except ElementTree.ParseError as error:
        raise ShapeError(f"it is not well-formed XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
        # The library would stop there in silence.
        if element.tag == "path" and (stray := NOT_PATH_DATA.search(element.get("d", ""))):
            raise ShapeError(f"it has malformed path data, at {stray.group()!r}")
    if root.tag != "svg":
        raise ShapeError("it is not an SVG drawing")
    named = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}
    _measure(root, named, {}, 0)
    _mend(root, named)
    return io.BytesIO(ElementTree.tostring(root))


def _link(element: Element) -> str:
    return element.get("href", element.get(XLINK, "")) if element.tag == "use" else ""


def _measure(
    element: Element, named: dict[str, Element], known: dict[Element, tuple[int, int]], level: int
) -> tuple[int, int]:
    """The depth and the number of elements after expanding each <use>, found without doing so."""
    if element not in known:
        check_expansion(level, 0)
        children = [*element, *([named[_link(element)]] if _link(element) in named else [])]
        inner = [_measure(child, named, known, level + 1) for child in children]
        data = len(element.get("d", "")) + len(element.get("points", ""))
        known[element] = (
            max((depth + 1 for depth, _ in inner), default=0),
            1 + data // CHARACTERS_PER_ELEMENT + sum(count for _, count in inner),
        )
        check_expansion(*known[element])
    return known[element]


def _mend(root: Element, named: dict[str, Element]) -> None:
    elements = list(root.iter())
    for element in elements:
        link = _link(element)
        if element.tag == "use" and link not in named:
            element.tag = "image"  # reported like any other outside content
            element.attrib = {"width": "1", "height": "1"}
        elif element.tag == "use" and named[link].tag == "symbol":
            _place(element, named[link])
        elif element.tag == "svg" and element is not root and "viewBox" not in element.attrib:
            _place(element, element)
            element.tag = "g"
        if element.tag in ("rect", "svg", "use"):  # else inherited from an enclosing <svg>
            element.attrib = {"x": "0", "y": "0"} | element.attrib
    # Styles apply wherever they stand, and these are drawn only where they are referred to.
    hidden = Element("defs")
    for parent in elements:
        moved = [child for child in parent if child.tag in ("marker", "mask", "style", "symbol")]
        if moved:
            hidden.extend(moved)
            gone = set(moved)
            parent[:] = [child for child in parent if child not in gone]
    for child in hidden:
        if child.tag == "symbol":
            child.tag = "g"
    root.insert(0, hidden)


def _place(element: Element, viewport: Element) -> None:
    """Turn a position, and the fit of a view box into it, into a plain transform."""

    def length(name: str, default: float) -> float:
        text = element.get(name, viewport.get(name))
        if text is None:
            return default
        return float(Length(text).value(ppi=PIXELS_PER_INCH, relative_length=default))

    x, y = length("x", 0), length("y", 0)
    fit = f"translate({x}, {y})"
    if "viewBox" in viewport.attrib:
        box = Viewbox(viewport.get("viewBox"))
        size = length("width", box.width), length("height", box.height)
        aspect = viewport.get("preserveAspectRatio")
        fit = Viewbox.viewbox_transform(x, y, *size, box.x, box.y, box.width, box.height, aspect)
    element.attrib |= {"x": "0", "y": "0", "transform": f"{element.get('transform', '')} {fit}"}
