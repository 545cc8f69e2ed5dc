"""JSON files, told apart by what they hold."""

from pathlib import Path
from types import ModuleType
from typing import Any

from shapekin._io.formats import coco, geojson, labelme, via
from shapekin._io.formats.label_studio import reader as label_studio
from shapekin._io.support.documents import first_record, parse_json
from shapekin._io.support.items import ForeignFileError, Items
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import check_point_count, read_text
from shapekin._shape.shape import MAX_VERTICES

# Each has `recognises`, `read_document` and `picture_names`. Label Studio comes before COCO, since
# both have "annotations".
ANNOTATION_FORMATS = (label_studio, coco, labelme, via)

SEQUENCE_SUFFIXES = (".geojsonl", ".geojsons")
# In a GeoJSON text sequence this starts each record, which may then take several lines.
RECORD_SEPARATOR = "\x1e"

# A list of too many points has at least this many characters: "0,0," for each.
SHORTEST_OVERLONG_LIST = 4 * MAX_VERTICES


def read(path: Path, options: ReadOptions) -> Items:
    document = _load(path, options)
    if _is_geojson(document):
        return geojson.read_document(document, options)
    if module := _annotation_format(document):
        items: Items = module.read_document(document, options)
        return items
    raise ForeignFileError("it is JSON, but not GeoJSON, COCO, LabelMe, VIA or Label Studio")


def picture_names(path: Path, options: ReadOptions) -> list[str]:
    """The pictures that the file annotates, as it names them."""
    document = _load(path, options)
    module = _annotation_format(document)
    return module.picture_names(document) if module else []


def _load(path: Path, options: ReadOptions) -> Any:
    text = read_text(path, options, per_point="[")
    _check_flat_lists(text)
    if path.suffix.lower() not in SEQUENCE_SUFFIXES:
        return parse_json(text)
    records = text.split(RECORD_SEPARATOR if RECORD_SEPARATOR in text else "\n")
    return [parse_json(record) for record in records if record.strip()]


def _check_flat_lists(text: str) -> None:
    """Refuse a shape with too many points before it is parsed.

    COCO and VIA write no bracket for each point, so `read_text` cannot count those. Their shapes
    lie between one brace and the next, and a stretch that is long enough holds one of the probes.
    """
    end = 0
    for probe in range(SHORTEST_OVERLONG_LIST - 1, len(text), SHORTEST_OVERLONG_LIST):
        if probe >= end:
            start = text.rfind("{", 0, probe) + 1
            end = text.find("{", probe)
            end = len(text) if end < 0 else end
            commas = text.count(",", start, end)
            # Where a point has brackets, it may have a height and so a third comma.
            check_point_count((commas - text.count("[", start, end)) // 2 + 1)


def _is_geojson(document: object) -> bool:
    first = first_record(document)
    if not isinstance(first, dict) or "type" not in first:
        return False
    return bool(first.keys() & {"features", "geometry", "geometries", "coordinates"})


def _annotation_format(document: object) -> ModuleType | None:
    return next((module for module in ANNOTATION_FORMATS if module.recognises(document)), None)
