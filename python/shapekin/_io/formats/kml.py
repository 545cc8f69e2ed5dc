"""KML and KMZ, as Google Earth saves them: one shape for each placemark.

The XML is read directly. GDAL's driver loses a placemark's data in a file that has a schema, reads
a mistyped coordinate as 0, and parses the whole file again for each folder.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.archives import check_unpacked_size, read_member, users_members
from shapekin._io.support.crs import stated_system
from shapekin._io.support.features import Feature, Record, map_items, with_layer
from shapekin._io.support.geometry import MAX_NESTING
from shapekin._io.support.items import (
    BrokenItem,
    ForeignFileError,
    Items,
    OtherItem,
    library_errors,
)
from shapekin._io.support.numbers import parse_numbers, typed_column
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import BLOCK_BYTES, check_mark_count, checked_size, file_blocks

CONTAINERS = ("kml", "Document", "Folder")
WITHOUT_OUTLINE = {
    "GroundOverlay": "it is a picture laid on the map",
    "PhotoOverlay": "it is a photo placed on the map",
    "ScreenOverlay": "it is a picture laid on the screen",
    "NetworkLink": "it is a link to another file, which is not followed",
}
NUMERIC_TYPES = ("int", "uint", "short", "ushort", "float", "double")
# The first position in the file. It has one comma, or two if it has an altitude.
FIRST_POSITION = re.compile(rb"coordinates>\s*[-+.\deE]+, ?[-+.\deE]+(,)?")


def read(path: Path, options: ReadOptions) -> Items:
    documents = _unzipped(path) if path.suffix.lower() == ".kmz" else [_plain(path)]
    records: list[Record] = []
    for content in documents:
        root = _parse(content)
        if root.tag not in (*CONTAINERS, "Placemark"):
            raise ForeignFileError("it is XML, but not KML")
        numeric_fields = {
            field.get("name", "")
            for field in root.iter("SimpleField")
            if field.get("type") in NUMERIC_TYPES
        }
        records += _records(root, [], numeric_fields, options)
    return map_items(records, stated_system(options.geographic is not False), options.closed)


def _plain(path: Path) -> bytes:
    checked_size(path)
    with path.open("rb") as file:
        start = file.read(BLOCK_BYTES)
    check_mark_count(file_blocks(path), ",", _commas_per_point(start))
    return path.read_bytes()


def _unzipped(path: Path) -> Iterator[bytes]:
    """Every KML file in a KMZ. The first often only links to the others."""
    with library_errors("it is not a KMZ file, or is damaged"):
        archive = ZipFile(path)
    with archive:
        members = [one for one in users_members(archive) if one.filename.lower().endswith(".kml")]
        check_unpacked_size(members)
        for member in members:
            content = read_member(archive, member)
            starts = range(0, len(content), BLOCK_BYTES)
            blocks = (content[start : start + BLOCK_BYTES] for start in starts)
            check_mark_count(blocks, ",", _commas_per_point(content[:BLOCK_BYTES]))
            yield content


def _commas_per_point(start: bytes) -> int:
    position = FIRST_POSITION.search(start)
    return 1 if position and not position[1] else 2


def _parse(content: bytes) -> Element:
    """The tree, with no prefix on any tag. Many files use a prefix that they never declare."""
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, fields: builder.start(tag.rpartition(":")[2], fields)
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    with library_errors("it is not valid XML"):
        parser.Parse(content.lstrip(), True)
    return builder.close()


def _refuse_entity(*_declaration: object) -> None:
    """An entity could expand a small file past every limit, and KML has no use for one."""
    raise ShapeError("it declares XML entities, which are not read")


def _records(
    element: Element, folders: list[str], numeric_fields: set[str], options: ReadOptions
) -> Iterator[Record]:
    """The records at or below an element. `folders` has the names of those that enclose it."""
    name = _text(element, "name")
    id = name or element.get("id") or None
    if element.tag in WITHOUT_OUTLINE:
        yield OtherItem(id, WITHOUT_OUTLINE[element.tag])
    elif element.tag in CONTAINERS:
        if len(folders) > MAX_NESTING:
            raise ShapeError(f"its folders are nested deeper than the limit of {MAX_NESTING}")
        folders = [*folders, name]
        unwanted = 0
        is_wanted = any(map(options.wants_layer, folders))
        for child in element:
            if child.tag == "Placemark" and not is_wanted:
                unwanted += 1
            else:
                yield from _records(child, folders, numeric_fields, options)
        if unwanted:
            yield OtherItem(id, "the layer was not asked for")
    elif element.tag == "Placemark":
        try:
            feature = _feature(element)
        except ShapeError as error:
            yield BrokenItem(id, error.message)
            return
        feature.id = id
        feature.metadata = _metadata(element, numeric_fields)
        if layer := next(filter(None, reversed(folders)), None):
            feature.metadata = with_layer(feature.metadata, layer)
        yield feature


def _feature(placemark: Element) -> Feature:
    feature = Feature()
    pending = list(reversed(placemark))
    while pending:
        element = pending.pop()
        match element.tag:
            case "MultiGeometry" | "MultiTrack":
                pending += reversed(element)
            case "Point" | "Model":
                feature.has_points = True
            case "Polygon" | "LinearRing":
                outlines = element.findall("outerBoundaryIs//coordinates")
                others = [ring for ring in element.iter("coordinates") if ring not in outlines]
                feature.polygons += filter(None, [_contours(outlines + others)])
            case "LineString":
                feature.lines += _contours(element.findall("coordinates"))
            case "Track":
                fixes = [(fix.text or "").split() for fix in element.findall("coord")]
                positions = [fix for fix in fixes if fix]
                feature.lines += [_points(positions)] if positions else []
    return feature


def _contours(elements: list[Element]) -> list[Points]:
    # Google Earth accepts white space around the commas, though the standard does not.
    texts = (",".join(map(str.strip, (element.text or "").split(","))) for element in elements)
    return [_points([position.split(",") for position in text.split()]) for text in texts if text]


def _points(positions: list[list[str]]) -> Points:
    words = []
    for position in positions:
        if len(position) not in (2, 3):
            raise ShapeError(f"{','.join(position)[:40]!r} is not a longitude and a latitude")
        words += position[:2]
    return np.reshape(parse_numbers(words, lambda at: f"position {at // 2 + 1}"), (-1, 2))


def _metadata(placemark: Element, numeric_fields: set[str]) -> Metadata:
    described = {
        "id": placemark.get("id"),
        "name": _text(placemark, "name"),
        "description": _text(placemark, "description"),
    }
    metadata: Metadata = {field: value for field, value in described.items() if value}
    for data in placemark.iter("Data"):
        metadata[data.get("name", "")] = _text(data, "value")
    for data in placemark.iter("SimpleData"):
        field = data.get("name", "")
        text = (data.text or "").strip()
        metadata[field] = typed_column([text])[0] if field in numeric_fields else text
    return metadata


def _text(parent: Element, tag: str) -> str:
    return parent.findtext(tag, "").strip()
