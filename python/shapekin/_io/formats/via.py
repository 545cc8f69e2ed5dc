"""The VGG Image Annotator (VIA): one shape for each region.

Versions 1 and 2 export an object with an entry for each picture, as JSON or as CSV, and a project
holds that same object. Version 3 has a layout of its own, which is put into the older one's terms.
"""

from collections import Counter
from typing import Any

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata
from shapekin._io.support.annotations import (
    BOX_REASON,
    line_item,
    region_item,
    turned_ellipse,
    with_attributes,
)
from shapekin._io.support.delimited import split_rows
from shapekin._io.support.documents import (
    JsonObject,
    as_numbers,
    as_object,
    list_at,
    number_at,
    object_at,
    parse_json,
    text_at,
)
from shapekin._io.support.items import Items, OtherItem, ShapeItem, parse_item
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import check_point_count

PROJECT_MEMBER = "_via_img_metadata"

# The column by which the header of the CSV export is known.
SHAPE_COLUMN = "region_shape_attributes"
# VIA writes commas, which a spreadsheet may have changed.
DELIMITERS = ",;\t"

# Version 3 writes a region as a code for its shape, and then numbers.
SHAPE_OF_CODE: dict[float, str] = {
    1: "point",
    2: "rect",
    3: "circle",
    4: "ellipse",
    5: "polyline",
    6: "polyline",
    7: "polygon",
    8: "rect",
    9: "circle through three points",
}
NUMBERS_OF_SHAPE = {"circle": ("cx", "cy", "r"), "ellipse": ("cx", "cy", "rx", "ry")}


def recognises(document: object) -> bool:
    if isinstance(document, dict) and (PROJECT_MEMBER in document or _is_version_3(document)):
        return True
    first = next(iter(_members(document)), None)
    return isinstance(first, dict) and first.keys() >= {"filename", "regions"}


def picture_names(document: Any) -> list[str]:
    if _is_version_3(document):
        files = object_at(document, "file").values()
        return [text_at(as_object(file, "a file"), "fname") for file in files]
    return [text_at(picture, "filename") for picture in _pictures(document)]


def read_document(document: Any, options: ReadOptions) -> Items:
    if _is_version_3(document):
        for id, entry in object_at(document, "metadata").items():
            yield parse_item(id, _version_3_region, entry, document, options)
        return
    for picture in _pictures(document):
        name = text_at(picture, "filename")
        # Version 1 has an object of regions, and version 2 a list.
        is_object = isinstance(picture.get("regions"), dict)
        regions = _members(picture["regions"]) if is_object else list_at(picture, "regions")
        for number, region in enumerate(regions, 1):
            yield parse_item(f"{name}:{number}", _region, region, picture, options)


def _members(collection: object) -> list[Any]:
    if isinstance(collection, dict):
        return list(collection.values())
    return collection if isinstance(collection, list) else []


def _pictures(document: Any) -> list[JsonObject]:
    if isinstance(document, dict) and PROJECT_MEMBER in document:
        document = object_at(document, PROJECT_MEMBER)
    return [as_object(picture, "each picture's entry") for picture in _members(document)]


def _region(value: object, picture: JsonObject, options: ReadOptions) -> ShapeItem | str:
    region = as_object(value, "a region")
    attributes = {**object_at(picture, "file_attributes"), **object_at(region, "region_attributes")}
    attributes = {name: _ticked(value) for name, value in attributes.items()}
    facts = with_attributes({"image": picture.get("filename")}, attributes)
    return _outline(object_at(region, "shape_attributes"), facts, options)


def _ticked(value: object) -> object:
    """A set of checkboxes as the list of the ticked ones, which `where` can search."""
    if isinstance(value, dict) and all(isinstance(tick, bool) for tick in value.values()):
        return [name for name, tick in value.items() if tick]
    return value


def _outline(shape: JsonObject, facts: Metadata, options: ReadOptions) -> ShapeItem | str:
    kind = text_at(shape, "name")
    if kind in ("polygon", "polyline"):
        x = as_numbers(shape.get("all_points_x"), "'all_points_x'")
        y = as_numbers(shape.get("all_points_y"), "'all_points_y'")
        if x.ndim != 1 or x.shape != y.shape:
            raise ShapeError("it does not have one y for each x")
        points = np.column_stack([x, y])
        if kind == "polyline":
            return line_item([points], facts, options)
        return region_item([[points]], facts)
    if kind in ("circle", "ellipse"):
        centre = [number_at(shape, "cx"), number_at(shape, "cy")]
        radii = [number_at(shape, name) for name in (("r",) if kind == "circle" else ("rx", "ry"))]
        return region_item([[turned_ellipse(centre, radii, number_at(shape, "theta", 0))]], facts)
    if kind == "rect":
        return BOX_REASON
    return f"it is a {kind}, which is not read as an outline" if kind else "it marks no region"


def _is_version_3(document: object) -> bool:
    return isinstance(document, dict) and document.keys() >= {"attribute", "file", "metadata"}


def _version_3_region(value: object, project: JsonObject, options: ReadOptions) -> ShapeItem | str:
    entry = as_object(value, "a region")
    numbers = as_numbers(list_at(entry, "xy"), "'xy'").ravel().tolist()
    shape: dict[str, Any] = {}
    if numbers:
        code, *numbers = numbers
        kind = SHAPE_OF_CODE.get(code, f"shape of code {code:g}")
        shape = {"name": kind, "all_points_x": numbers[::2], "all_points_y": numbers[1::2]}
        shape |= zip(NUMBERS_OF_SHAPE.get(kind, ()), numbers, strict=False)

    # A region lies in a view, which shows one or more files. Exports leave the views out.
    view_id = text_at(entry, "vid")
    file_ids = list_at(object_at(object_at(project, "view"), view_id), "fid_list") or [view_id]
    file = object_at(object_at(project, "file"), str(file_ids[0]))
    times = list_at(entry, "z")
    facts = {"image": file.get("fname"), "time": times[0] if times else None}

    attributes = {}
    for attribute_id, choice in object_at(entry, "av").items():
        definition = object_at(object_at(project, "attribute"), attribute_id)
        attributes[text_at(definition, "aname") or attribute_id] = _chosen(choice, definition)
    return _outline(shape, with_attributes(facts, attributes), options)


def _chosen(choice: object, definition: JsonObject) -> object:
    """Version 3 writes the ids of the chosen options, with commas between several."""
    names = object_at(definition, "options")
    ids = str(choice).split(",")
    if not all(id in names for id in ids):
        return choice
    return [names[id] for id in ids] if len(ids) > 1 else names[ids[0]]


def is_csv(start: str) -> bool:
    """Whether a text that starts like this is VIA's CSV export."""
    return _header_in(start) is not None


def _header_in(start: str) -> str | None:
    if SHAPE_COLUMN not in start.lower():
        return None
    return next(line for line in start.split("\n") if SHAPE_COLUMN in line.lower())


def csv_picture_names(text: str) -> list[str]:
    return [row["filename"] for row in _csv_rows(text)]


def read_csv(text: str, options: ReadOptions) -> Items:
    regions_seen: Counter[str] = Counter()
    for row in _csv_rows(text):
        name = row["filename"]
        # A picture without regions has one row all the same.
        if row.get(SHAPE_COLUMN) == "{}":
            continue
        regions_seen[name] += 1
        id = f"{name}:{regions_seen[name]}"
        if SHAPE_COLUMN in row:
            yield parse_item(id, _csv_region, row, options)
        else:
            yield OtherItem(id, "its row has no region")


def _csv_rows(text: str) -> list[dict[str, str]]:
    """The cells that are not empty, by column, of a text that `is_csv`."""
    check_point_count(text.count(",") // 2)
    header = _header_in(text) or ""
    delimiter = max(DELIMITERS, key=header.count)
    names, *table = (row.cells for row in split_rows(text[text.index(header) :], delimiter))
    # Version 1 starts its header with "#".
    names = [name.strip("# ").lower() for name in names]
    if "filename" not in names:
        raise ShapeError("it has VIA's regions, but no column 'filename'")
    name_column = names.index("filename")
    rows = []
    for cells in table:
        # VIA does not quote a file's name, so one with commas takes several cells.
        name_cells = slice(name_column, name_column + 1 + max(0, len(cells) - len(names)))
        cells[name_cells] = [delimiter.join(cells[name_cells])]
        row = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if cell.strip()}
        rows.append({"filename": ""} | row)
    return rows


def _csv_region(row: dict[str, str], options: ReadOptions) -> ShapeItem | str:
    def cell(name: str) -> object:
        return parse_json(row.get(name, "{}"), repr(name))

    region = {
        "shape_attributes": cell(SHAPE_COLUMN),
        "region_attributes": cell("region_attributes"),
    }
    picture = {"filename": row["filename"], "file_attributes": cell("file_attributes")}
    return _region(region, picture, options)
