"""An SVG file as an XML tree, within the limits."""

import gzip
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._io.support.drawing.limits import Expansion
from shapekin._io.support.items import library_errors
from shapekin._io.support.text import text_blocks

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
GZIP_SIGNATURE = b"\x1f\x8b"
DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")

# The size of a document, once unpacked. It is held several times over while it is read.
MAX_BYTES = 1 << 28
# A file is read and checked in pieces of this many bytes.
PIECE_BYTES = 1 << 20
# Before parsing, tags are counted by their brackets, and this many may be in comments or scripts.
# Fewer could refuse a sound file; more let the parser build a deep tree before it is refused.
STRAY_BRACKETS = 20_000
# The points of path data longer than this are counted, and those of shorter data are estimated.
# Lower is slow on many small paths; higher leaves more to be refused only once it is parsed.
COUNTED_LENGTH = 2000
CHARACTERS_PER_POINT = 20
# About the fewest points that a circle or an ellipse is flattened to.
ELLIPSE_POINTS = 100
# A number of about 1e13 or more. usvg cuts an arc into more curves the larger it is, and would run
# out of memory on an absurd one. Earth's circumference in micrometres is still of this order.
HUGE_NUMBER = re.compile(r"[eE]\+?0*(?:1[3-9]|[2-9]\d|[1-9]\d\d)|(?<![.\d])[1-9]\d{13}")
LENGTHS = {"cx", "cy", "height", "r", "rx", "ry", "width", "x", "y"}


def load(path: Path) -> Element:
    """The root element. Tags are without the namespace of SVG."""
    data = _bytes_of(path).lstrip()
    declared = DECLARED_ENCODING.match(data)
    with library_errors("it is not well-formed XML"):
        # The parser knows no encoding of several bytes but Unicode's, and loads no external entity.
        root = ElementTree.fromstring(_decoded(data, declared[1]) if declared else data)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{SVG_NAMESPACE}}}")
    if root.tag != "svg":
        raise ShapeError("it is not an SVG drawing")
    _expansion(root, elements_by_link(root), {}, 0)
    for element in root.iter():
        _check_arcs(element)
    return root


def elements_by_link(root: Element) -> dict[str, Element]:
    """The element that each link such as "#lid" leads to, which is the first with that id."""
    named = [element for element in root.iter() if element.get("id")]
    return {f"#{element.get('id')}": element for element in reversed(named)}


def link_of(element: Element) -> str:
    """What a `use` element refers to."""
    link = element.get("href", element.get(XLINK_HREF, "")) if element.tag == "use" else ""
    return link.strip()


def _decoded(data: bytes, encoding: bytes) -> str:
    # A declaration that could be read as ASCII is wrong if it says UTF-16, as .NET's often do.
    name = encoding.decode().lower()
    return data.decode("utf-8" if name.startswith("utf") else name, errors="replace")


def _bytes_of(path: Path) -> bytes:
    with path.open("rb") as file:
        is_packed = file.peek(len(GZIP_SIGNATURE)).startswith(GZIP_SIGNATURE)
        stream = gzip.GzipFile(fileobj=file) if is_packed else file
        pieces: list[bytes] = []
        size = elements = ellipses = numbers = unclosed = 0
        while True:
            with library_errors("it cannot be unpacked"):
                piece = stream.read(PIECE_BYTES)
            if not piece:
                return b"".join(pieces)
            pieces.append(piece)
            size += len(piece)
            if size > MAX_BYTES:
                raise ShapeError(f"it holds more than the limit of {MAX_BYTES:,} bytes")
            end_tags = piece.count(b"</")
            start_tags = piece.count(b"<") - end_tags - piece.count(b"<!") - piece.count(b"<?")
            elements += start_tags
            ellipses += piece.count(b"<circle") + piece.count(b"<ellipse")
            unclosed += start_tags - end_tags - piece.count(b"/>")
            numbers += _number_count(piece)
            depth = unclosed - STRAY_BRACKETS
            Expansion(depth, elements, max(ellipses * ELLIPSE_POINTS, numbers // 2)).checked()


def _expansion(
    element: Element, linked: dict[str, Element], known: dict[Element, Expansion], level: int
) -> Expansion:
    """The size of an element with each `use` expanded, found without expanding them."""
    if element not in known:
        Expansion(depth=level).checked()
        children = list(element)
        if (link := link_of(element)) in linked:
            children.append(linked[link])
        depth = 0
        elements = 1
        points = _points_in(element)
        for child in children:
            inner = _expansion(child, linked, known, level + 1)
            depth = max(depth, inner.depth + 1)
            elements += inner.elements
            points += inner.points
        known[element] = Expansion(depth, elements, points).checked()
    return known[element]


def _check_arcs(element: Element) -> None:
    data = element.get("d", "")
    texts = [value for name, value in element.items() if name in LENGTHS]
    if "a" in data or "A" in data:
        texts.append(data)
    if any(map(HUGE_NUMBER.search, texts)):
        raise ShapeError(f"a {element.tag} has a number beyond the limit of 1e13")


def _points_in(element: Element) -> int:
    if element.tag in ("circle", "ellipse"):
        return ELLIPSE_POINTS
    data = element.get("d") or element.get("points") or ""
    if len(data) < COUNTED_LENGTH:
        return len(data) // CHARACTERS_PER_POINT
    return sum(map(_number_count, text_blocks(data))) // 2


def _number_count(text: bytes) -> int:
    characters = np.frombuffer(text, np.uint8)
    in_number = (characters >= ord(".")) & (characters <= ord("9"))
    return int(np.count_nonzero(in_number[1:] & ~in_number[:-1]))
