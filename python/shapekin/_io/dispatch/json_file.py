"""JSON files, told apart by what they hold."""

import json
from pathlib import Path
from typing import Any

from shapekin._base.errors import ShapeError
from shapekin._io.formats import coco, geojson, labelme
from shapekin._io.support.items import ForeignFileError, Items, ReadOptions, read_text


def read(path: Path, options: ReadOptions) -> Items:
    text = read_text(path, options, per_point="[")
    document: Any
    try:
        if path.suffix.lower() in (".geojsonl", ".geojsons"):
            document = [json.loads(line.strip("\x1e")) for line in text.split("\n") if line.strip()]
        else:
            document = json.loads(text)
    except json.JSONDecodeError as error:
        raise ShapeError(f"it is not valid JSON: {error}") from None
    first = document[0] if isinstance(document, list) and document else document
    fields = first.keys() if isinstance(first, dict) else set()
    if fields & {"annotations", "segmentation"} or fields >= {"image_id", "bbox"}:
        return coco.read_document(document, options)
    if "shapes" in fields and first is document:
        return labelme.read_document(document, options)
    if "type" in fields and fields & {"features", "geometry", "geometries", "coordinates"}:
        return geojson.read_document(document, options)
    raise ForeignFileError("it is JSON, but not GeoJSON, COCO or LabelMe")
