"""Where a DXF file keeps the records of the shapes that were written to it.

Each polyline names its shape's number in its extended data. The records themselves are too long for
that, so they are XRECORD objects in a dictionary of their own. CAD programs keep both.
"""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

from ezdxf.document import Drawing
from ezdxf.entities.dictionary import Dictionary
from ezdxf.entities.dxfobj import XRecord

from shapekin._io.formats.dxf.display import Displayed
from shapekin._io.formats.dxf.units import unit_of
from shapekin._io.support.drawing.written import Record
from shapekin._io.support.items import ShapeItem

APPLICATION = "SHAPEKIN"
# The group codes of text in an XRECORD and in extended data, and the most that one tag may hold.
RECORD_TEXT = 1
EXTENDED_TEXT = 1000
CHARACTERS_PER_TAG = 250
# All other punctuation is percent-encoded, since DXF gives "\", "^" and spaces meanings of its own.
PLAIN_PUNCTUATION = '{}[]":,'


def store(drawing: Drawing, name: str, record: Record, polylines: Iterable[Any]) -> None:
    text = quote(record.text(), safe=PLAIN_PUNCTUATION)
    starts = range(0, len(text), CHARACTERS_PER_TAG)
    stored = drawing.rootdict.get_required_dict(APPLICATION, hard_owned=True).add_xrecord(name)
    stored.reset([(RECORD_TEXT, text[start : start + CHARACTERS_PER_TAG]) for start in starts])
    for polyline in polylines:
        polyline.set_xdata(APPLICATION, [(EXTENDED_TEXT, name)])


def written_shapes(
    drawing: Drawing, displayed: Iterable[Displayed]
) -> tuple[list[ShapeItem], list[Displayed]]:
    """The shapes that have a record, and the entities that belong to none of them."""
    records = _records(drawing)
    members: dict[str, list[Displayed]] = {}
    others: list[Displayed] = []
    for one in displayed:
        is_marked = records and one.curves and one.entity.has_xdata(APPLICATION)
        name = (
            one.entity.get_xdata(APPLICATION).get_first_value(EXTENDED_TEXT, "")
            if is_marked
            else ""
        )
        (members.setdefault(name, []) if name in records else others).append(one)
    unit = unit_of(drawing)
    items = []
    for name, group in members.items():
        curves = [curve for one in group for curve in one.curves]
        scales = records[name].scales("up", unit.name)
        contours = [curve.points[:, :2] * unit.factor / scales for curve in curves]
        items.append(records[name].item(contours, all(curve.closed for curve in curves)))
    return items, others


def _records(drawing: Drawing) -> dict[str, Record]:
    dictionary = drawing.rootdict.get(APPLICATION)
    if not isinstance(dictionary, Dictionary):
        return {}
    records = {}
    for name, stored in dictionary.items():  # type: ignore[no-untyped-call]
        if isinstance(stored, XRecord):
            text = "".join(tag.value for tag in stored.tags if tag.code == RECORD_TEXT)
            if record := Record.parse(unquote(text)):
                records[name] = record
    return records
