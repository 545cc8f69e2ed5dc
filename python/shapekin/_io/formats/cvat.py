"""CVAT's XML, for images and for video.

Pieces on one picture or frame that share a label and a `group_id` are one shape, as they are in
CVAT's export to COCO. A track lists every frame, interpolated or not, and gives a shape for each.
"""

import math
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.annotations import (
    BOX_REASON,
    PictureSize,
    line_item,
    region_item,
    stated_size,
    turned_ellipse,
    with_attributes,
)
from shapekin._io.support.documents import as_numbers, as_pairs, number_at
from shapekin._io.support.items import (
    ForeignFileError,
    Items,
    ShapeItem,
    library_errors,
    parse_item,
)
from shapekin._io.support.masks import trace_run_lengths
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.regions import Polygon
from shapekin._io.support.text import check_point_count, checked_size

# The name of the file in the zip that CVAT exports.
EXPORTED_NAME = "annotations.xml"
ROOT_TAG = "annotations"
AREA_TAGS = ("polygon", "ellipse", "mask")
LINE_TAG = "polyline"

# The root element is looked for in this many bytes. Fewer might end inside a comment on the
# licence; more only slows the passing over of other XML files.
PROLOG_BYTES = 1 << 16

NOT_CVAT = "it is not CVAT's XML, the only XML of annotations that is read"


class _Piece(NamedTuple):
    element: Element
    # The <image> or <track> that holds the element.
    parent: Element
    id: str
    size: PictureSize | None

    def get(self, name: str) -> str | None:
        """An XML attribute. A track has the label and the group of all its elements."""
        return self.element.get(name, self.parent.get(name))


class _RootFound(Exception):
    """Stops the XML parser before it reads any entity."""

    def __init__(self, tag: str, declares_entities: bool) -> None:
        self.tag = tag
        self.declares_entities = declares_entities


def read(path: Path, options: ReadOptions) -> Items:
    return read_root(parse(_load(path)), options)


def picture_names(path: Path) -> list[str]:
    return [image.get("name", "") for image in parse(_load(path)).iterfind("image")]


def _load(path: Path) -> bytes:
    with path.open("rb") as file:
        check_prolog(file.read(PROLOG_BYTES))
    checked_size(path)
    return path.read_bytes()


def check_prolog(start: bytes) -> None:
    """Refuse other kinds of XML, and entities, which can expand without limit or name files."""

    def on_doctype(tag: str, system: str | None, public: str | None, has_subset: bool) -> None:
        raise _RootFound(tag, bool(has_subset))

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        raise _RootFound(tag, False)

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = on_doctype
    parser.StartElementHandler = on_element
    try:
        # The last two are what expat raises for an encoding that it does not know.
        with suppress(expat.ExpatError, LookupError, ValueError):
            parser.Parse(_without_leading_space(start))
    except _RootFound as root:
        if root.tag == ROOT_TAG and root.declares_entities:
            raise ShapeError(
                "its DOCTYPE may declare XML entities, which are not read. CVAT writes none"
            ) from None
        if root.tag == ROOT_TAG:
            return
    raise ForeignFileError(NOT_CVAT)


def parse(data: bytes) -> Element:
    """The root element of a file whose start has passed `check_prolog`."""
    # A semicolon follows every point of a polygon but the last.
    check_point_count(max(data.count(b";") + 1, data.count(b"<")))
    data = _without_leading_space(data)
    with library_errors("it is not valid XML"):
        root = ElementTree.fromstring(data)
    if not any(child.tag in ("version", "meta", "image", "track") for child in root):
        raise ForeignFileError(NOT_CVAT)
    return root


def _without_leading_space(data: bytes) -> bytes:
    """Pasted text often has a blank line before the declaration, which XML forbids."""
    return data.lstrip()


def read_root(root: Element, options: ReadOptions) -> Items:
    groups: dict[Hashable, list[_Piece]] = {}
    for position, piece in enumerate(_pieces(root)):
        groups.setdefault(_group_of(piece) or position, []).append(piece)
    for pieces in groups.values():
        yield parse_item(pieces[0].id, _instance, pieces, options)


def _pieces(root: Element) -> Iterator[_Piece]:
    # A project has several tasks, and each may be a video of another size.
    video_sizes = {
        task.findtext("id"): stated_size(size.findtext("width"), size.findtext("height"))
        for task in root.iterfind("meta//task")
        for size in task.iterfind("original_size")
    }
    only_size = next(iter(video_sizes.values())) if len(video_sizes) == 1 else None
    for image in root.iterfind("image"):
        size = stated_size(image.get("width"), image.get("height"))
        for number, element in enumerate(image, 1):
            yield _Piece(element, image, f"{image.get('name', '')}:{number}", size)
    for track in root.iterfind("track"):
        size = video_sizes.get(track.get("task_id"), only_size)
        for element in track:
            yield _Piece(element, track, f"{track.get('id', '')}:{element.get('frame', '')}", size)


def _whole_number(text: str | None) -> int | str | None:
    """An attribute as a number, if it is one."""
    try:
        return int(text or "")
    except ValueError:
        return text


def _group_of(piece: _Piece) -> Hashable | None:
    """What the pieces of one shape have in common, or None for a piece that stands alone."""
    group = piece.get("group_id")
    if group in (None, "", "0") or _why_no_outline(piece.element):
        return None
    picture = piece.parent if piece.parent.tag == "image" else piece.get("frame")
    return picture, piece.get("task_id"), piece.get("label"), group, piece.element.tag == LINE_TAG


def _why_no_outline(element: Element) -> str | None:
    if element.get("outside") == "1":
        return "it only marks the frame in which its track is no longer seen"
    if element.tag == "box":
        return BOX_REASON
    if element.tag not in (*AREA_TAGS, LINE_TAG):
        return f"it is of type {element.tag!r}, not an outline"
    return None


def _instance(pieces: list[_Piece], options: ReadOptions) -> ShapeItem | str:
    first = pieces[0]
    if reason := _why_no_outline(first.element):
        return reason
    if first.element.tag == LINE_TAG:
        return line_item([_points(piece.element) for piece in pieces], _facts(first), options)
    polygons = [_polygon(piece.element, options) for piece in pieces]
    return region_item(polygons, _facts(first), first.size)


def _facts(piece: _Piece) -> Metadata:
    attributes = {
        attribute.get("name", "attribute"): attribute.text
        for attribute in piece.element.iterfind("attribute")
    }
    facts: Metadata = {"label": piece.get("label"), "category": piece.get("label")}
    facts["subset"] = piece.get("subset")
    for name in ("group_id", "task_id", "frame"):
        facts[name] = _whole_number(piece.get(name))
    for name in ("occluded", "keyframe"):
        facts[name] = None if piece.get(name) is None else piece.get(name) == "1"
    if piece.parent.tag == "image":
        facts["image"] = piece.parent.get("name")
    else:
        facts["track_id"] = _whole_number(piece.parent.get("id"))
    return with_attributes(facts, attributes)


def _points(element: Element) -> Points:
    text = element.get("points", "").strip().rstrip(";")
    return as_pairs([pair.split(",") for pair in text.split(";")] if text else [], "'points'")


def _polygon(element: Element, options: ReadOptions) -> Polygon:
    if element.tag == "polygon":
        return [_points(element)]

    def numbers(*names: str) -> list[float]:
        return [number_at(element.attrib, name) for name in names]

    if element.tag == "ellipse":
        rotation = math.radians(number_at(element.attrib, "rotation", 0))
        return [turned_ellipse(numbers("cx", "cy"), numbers("rx", "ry"), rotation)]
    lengths = as_numbers(element.get("rle", "").split(","), "'rle'")
    height, width = numbers("height", "width")
    corner = numbers("left", "top")
    return [ring + corner for ring in trace_run_lengths(lengths, height, width, options)]
