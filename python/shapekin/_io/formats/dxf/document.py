"""Loading a DXF file, within the limits."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ezdxf import recover
from ezdxf.audit import AuditError
from ezdxf.document import Drawing
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.types import DXFTag

from shapekin._base.errors import ShapeError
from shapekin._io.formats.dxf.geometry import least_points
from shapekin._io.support.drawing.limits import MAX_ELEMENTS, Expansion
from shapekin._io.support.items import library_errors
from shapekin._io.support.text import checked_size

BINARY_SIGNATURE = b"AutoCAD Binary DXF"
DWG_SIGNATURE = b"AC10"
# A file is scanned for its limits in pieces of this many bytes, which fit a processor's cache.
SCAN_BYTES = 1 << 20
# The fewest bytes that an entity takes.
SHORTEST_ENTITY = len("0\nARC\n")
# The group code 0 and a name, in the two forms of the file. A VERTEX is part of its POLYLINE.
TEXT_ENTITY = re.compile(rb"\n0\n(?!VERTEX|SEQEND)[A-Z]")
BINARY_ENTITY = re.compile(rb"\0(?!VERTEX|SEQEND)[A-Z]{3,12}\0\x05")


def load(path: Path) -> Drawing:
    size = checked_size(path)
    with path.open("rb") as stream:
        start = stream.read(len(BINARY_SIGNATURE))
        if start.startswith(DWG_SIGNATURE):
            raise ShapeError("it is a DWG drawing. Export it as DXF")
        if size > SHORTEST_ENTITY * MAX_ELEMENTS:
            _check_counts(stream, is_binary=start == BINARY_SIGNATURE)
        if start == BINARY_SIGNATURE:
            with library_errors("it is a damaged binary DXF drawing"):
                return readfile(path)
        stream.seek(0)
        # ezdxf knows no lines that end in a carriage return alone, as on an old Macintosh.
        if b"\n" not in stream.peek():
            return _recover(io.BytesIO(stream.read().replace(b"\r", b"\n")))
        return _recover(stream)


def _recover(stream: BinaryIO) -> Drawing:
    """`ezdxf.recover.read` without its audit.

    The audit deletes the entities that it finds fault with, and its search for circular blocks
    takes a time that is exponential in their depth.
    """
    with library_errors("it is not a DXF drawing, or is damaged"):
        recovered = recover.Recover.run(stream, loader=_trimmed_tags, errors="replace")
    if "ENTITIES" not in recovered.section_dict:
        raise ShapeError("it has no complete ENTITIES section: it is cut short, or is not DXF")
    # ezdxf would read a number with a decimal comma as its whole part.
    for code, complaint in recovered.errors:
        if code == AuditError.INVALID_FLOATING_POINT_VALUE:
            value = complaint.removeprefix("recovered invalid floating point value ")
            raise ShapeError(f"it has a malformed number, {value.rpartition(' as ')[0]}")
    drawing = Drawing()
    with library_errors("it is a damaged DXF drawing"):
        drawing._load_section_dict(recovered.section_dict)
        drawing.modelspace()
    return drawing


def _trimmed_tags(stream: BinaryIO) -> Iterator[DXFTag]:
    """Some programs pad every line with spaces, which ezdxf takes as part of a section's name."""
    for tag in recover.bytes_loader(stream):
        value = tag.value
        trimmed = value.strip()
        yield tag if len(trimmed) == len(value) else DXFTag(tag.code, trimmed)


def _check_counts(stream: BinaryIO, is_binary: bool) -> None:
    """Refuse a file with too many entities or vertices, which would take minutes to load."""
    entity_name = BINARY_ENTITY if is_binary else TEXT_ENTITY
    entities = points = 0
    while piece := stream.read(SCAN_BYTES):
        if not is_binary:
            piece = piece.translate(None, b" \r")
            # A point has the group codes 10 and 20. Either number may be a value too.
            points += min(piece.count(b"\n10\n"), piece.count(b"\n20\n"))
        entities += len(entity_name.findall(piece))
        Expansion(elements=entities, points=points).checked()


def expansion(entities: Iterable[Any], known: dict[str, Expansion], level: int = 0) -> Expansion:
    """The size of some entities with their blocks expanded, found without expanding them."""
    Expansion(depth=level).checked()
    depth = elements = points = 0
    for entity in entities:
        if entity.dxftype() == "INSERT":
            name = entity.dxf.get("name", "").lower()
            if name not in known:
                known[name] = expansion(block_of(entity), known, level + 1)
            copies = max(entity.mcount, 1)
            depth = max(depth, known[name].depth + 1)
            elements += copies * (known[name].elements + 1)
            points += copies * known[name].points
        else:
            elements += 1
            points += least_points(entity)
    return Expansion(depth, elements, points).checked()


def block_of(reference: Any) -> list[Any]:
    """The entities of the block that an INSERT refers to. A missing block has none."""
    return list(reference.block() or []) if reference.dxf.hasattr("name") else []
